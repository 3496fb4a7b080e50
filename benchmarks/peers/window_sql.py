"""The engine's transaction features as DuckDB window SQL, over a table `transactions`.

Records are summed by day before the windows run, a row for each snapshot is set among them, and the history of a
destination or a product is worked out only for the clients who have one.
"""

import duckdb

WINDOWS = (30, 90, 180, 365)
EVER = "(PARTITION BY {} ORDER BY day RANGE UNBOUNDED PRECEDING)"

IS_TRANSFER = "kind IN ('transfer', 'investment')"
SETUP = f"""
CREATE TABLE snapshots AS
    SELECT client_id, month, least(last_day(month), last) - DATE '1970-01-01' AS day
    FROM (SELECT client_id, date_trunc('month', min(date)) AS first FROM transactions GROUP BY 1),
        (SELECT max(date)::DATE AS last FROM transactions),
        unnest(generate_series(first::TIMESTAMP, last::TIMESTAMP, INTERVAL 1 MONTH)) AS months(month);
CREATE TABLE external AS
    SELECT client_id, date::DATE - DATE '1970-01-01' AS day, amount < 0 AS outgoing, abs(amount) AS amount,
        destination, product
    FROM transactions JOIN destinations USING (institution) WHERE {IS_TRANSFER} AND amount <> 0;
CREATE TABLE outflows AS FROM external WHERE outgoing;
CREATE TABLE inflows AS FROM external WHERE NOT outgoing;
"""


def build_features(
    db: duckdb.DuckDBPyConnection, kinds: list[str], levels: dict[str, list[str]], *, join: bool
) -> None:
    """Makes the table `features`. `levels` has the destinations and the products.

    With `join`, the costliest windows become a range join and a GROUP BY, which DuckDB does faster.
    """
    db.execute(SETUP)
    parts = [
        *_turnover(db, kinds, join=join),
        _outflows(),
        _inflows(),
        _leaders("destination"),
        _leaders("product"),
        _channels("destination", "to", levels["destination"]),
        _channels("product", "from", levels["product"]),
        _senders(levels["destination"]),
    ]
    for number, query in enumerate(parts):
        db.execute(f"CREATE TABLE part{number} AS {query}")
    names = [name for number in range(len(parts)) for name in db.table(f"part{number}").columns[2:]]
    joins = " ".join(f"LEFT JOIN part{number} USING (client_id, day)" for number in range(len(parts)))
    db.execute(
        f"CREATE TABLE features AS SELECT client_id, month, {', '.join(map(_filled, names))} FROM snapshots {joins}"
    )


def _filled(name: str) -> str:
    if name.startswith(("top_", "last_")):
        return f'"{name}"'
    is_total = any(word in name for word in ("count", "amount_", "net_", "destinations", "acceleration"))
    return f'coalesce("{name}", {0 if is_total else "NULL"})::FLOAT AS "{name}"'


def _over(aggregate: str, days: int | None = None, ago: int = 0, by: str = "client_id") -> str:
    if days is None:
        return f"{aggregate} OVER {EVER.format(by)}"
    frame = f"RANGE BETWEEN {ago + days - 1} PRECEDING AND {ago} PRECEDING"
    return f"coalesce({aggregate} OVER (PARTITION BY {by} ORDER BY day {frame}), {'NULL' if 'max' in aggregate else 0})"


def _windowed(features: dict[str, str], records: str, by: str = "client_id") -> str:
    """`records` is a query with `day` and the columns of `by`."""
    return f"""
        WITH records AS ({records})
        SELECT {by}, day, {", ".join(f'{sql} AS "{name}"' for name, sql in features.items())}
        FROM (FROM records UNION ALL BY NAME
            SELECT {by}, day, true AS snapshot
            FROM snapshots JOIN (SELECT DISTINCT {by} FROM records) USING (client_id))
        QUALIFY snapshot"""


def _within(aggregate: str, days: int, ago: int = 0) -> str:
    return f"{aggregate} FILTER (ago BETWEEN {ago} AND {ago + days - 1})"


def _joined(features: dict[str, str], records: str) -> str:
    return f"""
        SELECT client_id, s.day, {", ".join(f'{sql} AS "{name}"' for name, sql in features.items())}
        FROM (SELECT s.client_id, s.day, s.day - r.day AS ago, r.* EXCLUDE (client_id, day)
            FROM snapshots s JOIN ({records}) r USING (client_id) WHERE ago BETWEEN 0 AND 364) s
        GROUP BY 1, 2"""


def _turnover(db: duckdb.DuckDBPyConnection, kinds: list[str], *, join: bool) -> list[str]:
    over = _within if join else _over
    daily = {"seen": "day", "net": "sum(amount)"}
    features = {f"net_flow_{days}d": over("sum(net)", days) for days in (30, 90)}
    running = {
        "days_since_first_transaction": f"day - {_over('min(seen)')}",
        "days_since_transaction": f"day - {_over('max(seen)')}",
    }
    for side, test in (("credit", "FILTER (amount > 0)"), ("debit", "FILTER (amount < 0)")):
        daily |= {f"{side}_n": f"count(*) {test}", side: f"sum(abs(amount)) {test}"}
        daily |= {f"{side}_top": f"max(abs(amount)) {test}", f"{side}_day": f"max(day) {test}"}
        for days in WINDOWS:
            features[f"{side}_count_{days}d"] = over(f"sum({side}_n)", days)
            features[f"{side}_amount_{days}d"] = over(f"sum({side})", days)
        for days in (30, 90):
            now, before = over(f"sum({side})", days), over(f"sum({side})", days, days)
            features[f"{side}_growth_{days}d"] = f"coalesce({now}, 0) / nullif({before}, 0)"
        features[f"{side}_largest_90d"] = over(f"max({side}_top)", 90)
        running[f"{side}_days_since"] = f"day - {_over(f'max({side}_day)')}"
    for kind in kinds:
        test = f"FILTER (kind = '{kind}')"
        daily |= {f"{kind}_n": f"count(*) {test}", f"{kind}_net": f"sum(amount) {test}"}
        features[f"count_90d_of:{kind}"] = over(f"sum({kind}_n)", 90)
        features[f"net_90d_of:{kind}"] = over(f"sum({kind}_net)", 90)
    # Sums of BIGINT would be 128 bits wide.
    sums = ", ".join(f"({sql}){'::DOUBLE' * name.endswith('_n')} AS {name}" for name, sql in daily.items())
    dated = "SELECT *, date::DATE - DATE '1970-01-01' AS day FROM transactions"
    db.execute(f"CREATE TABLE daily AS SELECT client_id, day, {sums} FROM ({dated}) GROUP BY client_id, day")
    if join:
        return [_joined(features, "FROM daily"), _windowed(running, "FROM daily")]
    return [_windowed(features | running, "FROM daily")]


def _outflows() -> str:
    features = {}
    for days in WINDOWS:
        features[f"outflow_count_{days}d"] = _over("count(amount)", days)
        features[f"outflow_amount_{days}d"] = _over("sum(amount)", days)
    for lag in (1, 2, 3):
        features[f"outflow_amount_lag{lag}"] = _over("sum(amount)", 30, 30 * lag)
    for days in (30, 90):
        for name, aggregate in (("acceleration", "sum(amount)"), ("count_change", "count(amount)")):
            features[f"outflow_{name}_{days}d"] = f"{_over(aggregate, days)} - {_over(aggregate, days, days)}"
    features |= {
        "outflow_days_since": f"day - {_over('max(seen)')}",
        "outflow_days_since_first": f"day - {_over('min(seen)')}",
        **{
            name: f"({_over('max(latest)')}).{field}"
            for name, field in (("outflow_last_amount", "a"), ("last_destination", "d"), ("last_product", "p"))
        },
        "outflow_mean_365d": f"{_over('sum(amount)', 365)} / nullif({_over('count(amount)', 365)}, 0)",
        "outflow_largest_365d": _over("max(amount)", 365),
    }
    latest = "{'day': day, 'a': amount, 'd': destination, 'p': product}"
    return _windowed(features, f"SELECT client_id, day, day AS seen, amount, {latest} AS latest FROM outflows")


def _inflows() -> str:
    features = {"inflow_days_since": f"day - {_over('max(seen)')}"}
    for days in (90, 365):
        features[f"inflow_count_{days}d"] = _over("count(amount)", days)
        features[f"inflow_amount_{days}d"] = _over("sum(amount)", days)
    return _windowed(features, "SELECT client_id, day, day AS seen, amount FROM inflows")


def _by_channel(features: dict[str, str], table: str, what: str) -> str:
    return _windowed(features, f"SELECT client_id, {what}, day, day AS seen, amount FROM {table}", f"client_id, {what}")


def _leaders(what: str) -> str:
    windows = WINDOWS if what == "destination" else (90, 365)
    totals = {f"sent{days}": _over("sum(amount)", days, by=f"client_id, {what}") for days in windows}
    picks = [f"first({what} ORDER BY sent{d} DESC, {what}) FILTER (sent{d} > 0) AS top_{what}_{d}d" for d in (90, 365)]
    for days in windows if what == "destination" else ():
        picks.append(f"count(*) FILTER (sent{days} > 0) AS outflow_destinations_{days}d")
        picks.append(f"max(sent{days}) / nullif(sum(sent{days}), 0) AS outflow_top_share_{days}d")
    return f"SELECT client_id, day, {', '.join(picks)} FROM ({_by_channel(totals, 'outflows', what)}) GROUP BY 1, 2"


def _pivoted(features: dict[str, str], table: str, what: str, names: list[str]) -> str:
    cells = (f'max("{key}") FILTER ({what} = \'{name}\') AS "{key}:{name}"' for name in names for key in features)
    return f"SELECT client_id, day, {', '.join(cells)} FROM ({_by_channel(features, table, what)}) GROUP BY 1, 2"


def _channels(what: str, word: str, names: list[str]) -> str:
    by = f"client_id, {what}"
    features = {
        f"outflow_amount_90d_{word}": _over("sum(amount)", 90, by=by),
        f"outflow_amount_365d_{word}": _over("sum(amount)", 365, by=by),
        f"outflow_count_365d_{word}": _over("count(amount)", 365, by=by),
        f"outflow_days_since_{word}": f"day - {_over('max(seen)', by=by)}",
    }
    return _pivoted(features, "outflows", what, names)


def _senders(names: list[str]) -> str:
    counts = {"inflow_count_365d_from": _over("count(amount)", 365, by="client_id, destination")}
    return _pivoted(counts, "inflows", "destination", names)
