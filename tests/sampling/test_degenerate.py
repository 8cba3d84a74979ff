from algstat_widgets import sampling
from tests.degenerate import Call, list_untested_functions, parametrize_calls

SERIES = [[1, 4, 2, 8, 5, 7], [3, 1, 4, 1, 5, 9]]
CALLS = [Call(sampling.effective_size, SERIES), Call(sampling.r_hat, SERIES)]


@parametrize_calls(CALLS)
def test_degenerate_input(call):
    call.assert_handles_degenerate_input()


def test_every_public_function_is_covered():
    assert list_untested_functions(sampling, CALLS) == []
