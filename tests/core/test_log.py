def test_the_log_says_why_a_tree_was_swept_and_a_file_skipped(project, tmp_path):
    project.write("binary.py", b"\0")
    log = tmp_path / "é log.txt"
    project.cli("def", "f", env={"WORKBENCH_LOG": str(log)})
    assert f"sweeping {project.root}: no watcher" in log.read_text()
    assert f"skipped {project.root}/binary.py: binary content" in log.read_text()


def test_a_log_that_cannot_be_written_does_not_cost_the_answer(project, tmp_path):
    project.write("a.py", "def f(): ...\n")
    done = project.cli("def", "f", env={"WORKBENCH_LOG": str(tmp_path / "missing/log")})
    assert done.returncode == 0
    assert "WORKBENCH_LOG cannot be written" in done.stderr
