"""The command that builds a run on Spark."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from assistant.cli.building import echo_built
from assistant.cli.options import (
    accept_option,
    id_option,
    open_workspace,
    replace_option,
    target_option,
    workspace_option,
)
from churn_engine.errors import UserError

# Left to itself, Spark on one machine listens on the network, with no password.
LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1", "spark.ui.enabled": "false"}


@click.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@workspace_option
@target_option
@id_option
@replace_option
@accept_option
@click.option("--master", default="local[*]", show_default=True, help="The cluster, such as yarn or spark://HOST:7077.")
@click.option("--sample", type=click.IntRange(1), default=20_000, show_default=True, help="Clients to train on.")
@click.option("--part", type=click.IntRange(1), default=5_000, show_default=True, help="Clients in one task, roughly.")
def spark(
    path: Path,
    folder: Path,
    target: str | None,
    id_column: str | None,
    master: str,
    sample: int,
    part: int,
    replace: bool,
    accept: bool,
) -> None:
    """Train on a sample of a folder of Parquet tables, score every client on Spark, and publish a run."""
    if find_spec("pyspark") is None:
        raise UserError("Spark is not installed. Install churn-assistant with its spark extra, and Java 17.")
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkRuntimeError

    from churn_engine.spark.build import build_on_spark
    from churn_engine.workspace.gate.objections import Consent

    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    conf = SparkConf().setAppName("churn-assistant").setMaster(master)
    if master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        conf.setAll(list(LOOPBACK.items())).set("spark.driver.memory", "4g")  # its Java is also every executor's
    try:
        context = SparkContext.getOrCreate(conf)
    except PySparkRuntimeError as error:
        raise UserError("Spark did not start. Check --master, and that Java 17 or later is installed.") from error
    workspace = open_workspace(folder)
    run = build_on_spark(
        context,
        workspace,
        path,
        sample_clients=sample,
        part_clients=part,
        target=target,
        id_column=id_column,
        consent=Consent(replace=replace, accept=accept),
    )
    echo_built(workspace, run)
