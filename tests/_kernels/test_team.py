import numba
import numpy as np
import pytest

from graphcut._kernels.team import NO_TASK, SERIAL, teamwork

pytestmark = pytest.mark.usefixtures("many_cores")


@numba.njit(nogil=True)
def count_steps(team, runs, tally):
    """Each task notes how many serial steps it has seen, and each of those checks the notes."""
    for done in range(team.turn):
        task = team.claim()
        if task == NO_TASK:
            return done
        if task == SERIAL:
            tally[0] += 1
            tally[1] += (runs[: team.width] == tally[0]).all()
        else:
            runs[task] += 1
        team.finish(task, tally[0] < tally[2])
    return team.turn


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_each_task_runs_once_and_before_the_next_step(threads):
    runs, tally = np.zeros(14, np.intp), np.array([0, 0, 3000])
    teamwork(lambda _, team: count_steps(team, runs, tally), threads)
    assert tally.tolist() == [3000] * 3


@pytest.mark.parametrize("failing", [0, 3])
def test_an_interrupt_in_any_thread_ends_the_work(failing):
    runs, endless = np.zeros(14, np.intp), np.array([0, 0, 2**62])

    def take_part(thread, team):
        done = count_steps(team, runs, endless)
        if thread == failing:
            raise KeyboardInterrupt
        return done

    with pytest.raises(KeyboardInterrupt):
        teamwork(take_part, 7)
