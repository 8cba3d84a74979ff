import threading

from algstat_widgets.sampling import parallel


def test_cpu_quota_limits_the_threads(monkeypatch):
    monkeypatch.setattr("os.process_cpu_count", lambda: 64)
    monkeypatch.setattr(parallel, "_get_cpu_quota", lambda: 1)
    threads = set()
    parallel.run_batches(lambda _: threads.add(threading.current_thread()), range(50))
    assert threads == {threading.current_thread()}
