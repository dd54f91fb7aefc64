"""The built-in agents, and the loader that makes an agent of a name, a file or an object."""
