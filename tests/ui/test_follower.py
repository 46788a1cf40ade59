from queue import SimpleQueue

import maze_explorer as mx
from maze_explorer.errors import MazeExplorerError
from maze_explorer.ui.framework.background import Scheduler
from maze_explorer.ui.inspect.loading.follower import Follower
from maze_explorer.ui.inspect.runs.log_folder import LogFolder
from tests.made_logs import write_log


def test_a_folder_is_scored_whole_when_its_second_process_dies(tmp_path, monkeypatch, caplog):
    def dies_after_one(folder, logs, progress):
        yield from logs[:1]
        raise MazeExplorerError("A worker process was stopped")

    settings = mx.PlanningSettings(tier="easy", num_train=0, num_validation=0, num_test=4)
    paths = [row.path for row in mx.examples(settings, "test")]
    write_log(tmp_path / "logs" / "step=4.jsonl", paths)
    state = mx.Explorer(settings, predictions=tmp_path / "logs", root=tmp_path).inspect
    for step in (1, 2, 3):
        write_log(
            tmp_path / "logs" / f"step={step}.jsonl", paths[:step] + [each[:-1] for each in paths[step:]]
        )

    monkeypatch.setattr(LogFolder, "prepared", dies_after_one)
    posted = SimpleQueue()
    follower = Follower(state, scheduler := Scheduler(posted.put))
    while follower.is_working:
        posted.get(timeout=60)()
    scheduler.closed.set()
    assert {run.step: run.successes for run in state.runs} == {1: 1, 2: 2, 3: 3, 4: 4}
    assert follower.problems == []
    assert "A worker process was stopped" in caplog.text
