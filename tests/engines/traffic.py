"""Simulated logs for the engines to roll up. Each is a list of rows in the order of `COLUMNS`."""

import random
from datetime import UTC, datetime

# Names with a space, a quote and a reserved word, which the query must quote.
COLUMNS = {
    "id": "request_id",
    "time": "sent at",
    "model": "model",
    "project": "select",
    "conversation": 'the "thread"',
    "tenant": "customer's",
    "input": "prompt_tokens",
    "read": "cached_tokens",
    "write": "written",
    "write_1h": "written_long",
    "output": "completion_tokens",
}
HOUR, DAY = 3600, 86400
DECEMBER, AUGUST = 1796083200, 1786752000
CLAUDE = "claude-sonnet-4-6"


def numbered(rows):
    stamp = "%Y-%m-%d %H:%M:%S.%f"
    return [
        (f"r{number}", datetime.fromtimestamp(at, UTC).strftime(stamp)[:-3], *rest)
        for number, (at, *rest) in enumerate(sorted(rows, key=lambda row: row[0]))
    ]


def conversations(seed, ttl):
    """Chats behind one shared prefix, with pauses on both sides of five minutes and of an hour."""
    rng, turns, start = random.Random(seed), [], DECEMBER
    for chat in range(700):
        start += rng.expovariate(1 / 420)
        at, size = start, 9000
        for _ in range(rng.randint(1, 12)):
            size += rng.randint(300, 2500)
            turns.append((at, f"c{chat}", size))
            at += 5 + rng.lognormvariate(4.8, 1.5)
    rows, last_turn, last_use = [], {}, -DAY
    for at, chat, size in sorted(turns):
        before, kept = last_turn.get(chat, (-DAY, 0))
        read = kept if at - before < ttl else 9000 if at - last_use < ttl else 0
        last_turn[chat], last_use = (at, size), at
        written = size - read
        rows.append((at, CLAUDE, "chat", chat, None, size + 4, read, written, written * (ttl == HOUR), 250))
    return numbered(rows)


def shops(seed, readable):
    """Two apps with a block for each tenant. In the second week, one can read only so many of its three layers."""
    rng, rows = random.Random(seed), []
    began = DECEMBER + 9 * DAY + rng.uniform(0, DAY)
    for app, layers in {"orders": [3000, 8200, 11000], "returns": [2500, 7000, 12500]}.items():
        at, used = DECEMBER, {}
        while (at := at + rng.expovariate(1 / 120)) < DECEMBER + 14.3 * DAY:
            tenant = f"t{int(rng.paretovariate(0.7)) % 200}"
            depth = readable if app == "returns" and at > began else 3
            keys = ["tools", "rules", tenant][:depth]
            read = max(
                [0] + [end for key, end in zip(keys, layers, strict=False) if at - used.get(key, 0) < 300]
            )
            used.update(dict.fromkeys(keys, at))
            whole = layers[2] + rng.randint(50, 900)
            rows.append(
                (at, CLAUDE, app, None, tenant, whole, read, layers[2] - read, 0, rng.randint(80, 400))
            )
    return numbered(rows)


def one_prefix_for_all(seed):
    """Forty tenants behind one prefix, which a few requests fail to read."""
    rng, rows, at = random.Random(seed), [], DECEMBER
    for _ in range(3000):
        gap = 3 + rng.expovariate(1 / 30)
        at += gap
        read = 11000 if gap < 300 and rows and rng.random() > 0.08 else 0
        rows.append((at, CLAUDE, "help", None, f"t{rng.randrange(40)}", 11200, read, 11000 - read, 0, 90))
    return numbered(rows)


def lone(seed):
    """One prefix, and a request every eight minutes or so."""
    rng, rows, at = random.Random(seed), [], DECEMBER
    for _ in range(2500):
        gap = 3 + rng.expovariate(1 / 480)
        at += gap
        read = 20000 if gap < 300 and rows else 0
        rows.append(
            (at, CLAUDE, "digest", None, None, 20000 + rng.randint(20, 700), read, 20000 - read, 0, 90)
        )
    return numbered(rows)


def prices(seed):
    """Requests on both sides of length tiers, minimums, peak hours and a change of price, some logged twice."""
    rng, rows = random.Random(seed), []
    models = [
        "gemini-3.1-pro-preview",
        "gpt-5.4",
        "deepseek-v4-flash",
        "qwen3-max",
        "claude-sonnet-4-5",
        "ours",
    ]
    edges = [64, 1024, 4096, 32000, 128000, 200000, 272000]
    for _ in range(6000):
        model = rng.choice(models)
        # Qwen takes no prompt as long as the last.
        edge = rng.choice(edges[:-1] if "qwen" in model else edges)
        whole = edge + rng.choice([-1, 0, 1, rng.randint(2, 9000)])
        read = rng.choice([None, 0, whole // 2, whole - 10])
        written = rng.choice([0, 7]) if "claude" in model and read is not None else None
        at = AUGUST + rng.uniform(0, 5 * DAY)
        rows.append((at, model, rng.choice(["a,b", "甲", None]), None, None, whole, read, written, None, 33))
    rows = numbered(rows)
    return rows + rng.sample(rows, 200)
