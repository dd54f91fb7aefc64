import pickle

import pytest

from golfsim.errors import Face, GolfError, option

TOTALS = GolfError("The game needs " + option("totals") + ".", "Add " + option("holes_left", 0) + ".")


@pytest.mark.parametrize(
    ("face", "words"),
    [
        (Face.TERMINAL, "The game needs --totals. Add --holes-left 0."),
        (Face.PYTHON, "The game needs totals=. Add holes_left=0."),
        (Face.PAGE, "The game needs totals."),
    ],
)
def test_each_face_words_an_error_even_after_it_is_pickled_or_given_a_context(face, words):
    assert TOTALS.worded(face) == words
    assert pickle.loads(pickle.dumps(TOTALS)).worded(face) == words
    assert TOTALS.within("line 3: ").worded(face) == f"line 3: {words}"


def test_str_speaks_to_a_python_caller():
    assert str(GolfError("It exists.", "Pass " + option("overwrite", True) + ".")) == "It exists. Pass overwrite=True."


def test_a_value_is_quoted_for_the_shell():
    assert option("totals", "40 25").worded(Face.TERMINAL) == "--totals '40 25'"


def test_plain_text_is_the_same_everywhere_whatever_it_holds():
    error = GolfError("There is no file '--out {0}'.", "Check the path.")
    assert {error.worded(face) for face in Face} == {"There is no file '--out {0}'. Check the path."}
    assert pickle.loads(pickle.dumps(GolfError("message"))).args == ("message",)
