import threading

from channels_app.live.bus import Courier


def test_no_sender_waits_for_a_stalled_redis_and_a_loss_is_announced():
    stalled, announced, arrived, sent = *(threading.Event() for _ in range(3)), []

    def stall():
        stalled.wait(60)
        raise ConnectionError

    courier = Courier("test", after_loss=announced.set)
    courier.take(stall)
    for _ in range(Courier.MAX_WAITING + 1):
        courier.take(lambda: sent.append("stale"))
    assert not announced.is_set()
    stalled.set()

    assert announced.wait(60)
    courier.take(arrived.set)
    assert arrived.wait(60)
    assert not sent
