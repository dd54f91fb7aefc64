"""The command line, which only parses and prints.

Commands import the rest of golfsim when they run, and check their input before anything slow.
"""
