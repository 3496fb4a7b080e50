import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tools.access import turnstile


def test_two_calls_run_at_once_also_when_they_call_others(monkeypatch):
    monkeypatch.setattr(turnstile, "PATIENCE", 60)
    pair, running = threading.Barrier(2, timeout=30), set()

    def call(number):
        with turnstile.turnstile(), turnstile.turnstile():
            running.add(number)
            pair.wait()
            time.sleep(0.02)
            seen = len(running)
            pair.wait()
            running.remove(number)
        return seen

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(call, range(8))) == [2] * 8


def test_slow_calls_do_not_stop_the_others(monkeypatch):
    monkeypatch.setattr(turnstile, "PATIENCE", 0.01)
    everyone = threading.Barrier(4, timeout=30)

    def call(_):
        with turnstile.turnstile():
            return everyone.wait()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(call, range(4))) == [0, 1, 2, 3]
