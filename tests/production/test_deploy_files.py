"""The files under deploy/, checked against the schemas of the programs that read them."""

import base64
import hashlib
import os
import re
import time
from unittest.mock import MagicMock

import boto3
import dagster as dg
import pytest
import yaml
from click.testing import CliRunner
from dagster._cli.instance import migrate_command
from dagster._config import validate_config
from dagster._config.field import resolve_to_config_type
from dagster._core.instance.config import dagster_instance_config

from tests.support.fake_slack import FakeSlack
from tests.support.postgres import postgres_server, postgres_url  # noqa: F401
from tests.support.project import ROOT

DEPLOY = ROOT / "deploy"
LAUNCHERS = ("compose", "ecs", "kubernetes")


def read(path):
    return yaml.safe_load(path.read_text())


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_each_instance_is_valid_and_keeps_the_default_instances_limits(launcher):
    config, _ = dagster_instance_config(str(DEPLOY / launcher))

    def limited(instance):
        return {limit["key"] for limit in instance["concurrency"]["runs"]["tag_concurrency_limits"]}

    assert limited(config) == limited(read(ROOT / "dagster.yaml"))
    assert config["telemetry"] == {"enabled": False}


def test_the_kubernetes_launcher_accepts_its_config():
    from dagster_k8s import K8sRunLauncher  # too slow for every worker to import

    config = read(DEPLOY / "kubernetes" / "dagster.yaml")["run_launcher"]["config"]
    schema = resolve_to_config_type(K8sRunLauncher.config_type())
    assert not validate_config(schema, config).errors


def test_the_ecs_instance_opens_on_postgres_with_its_launcher(postgres_url, aws):  # noqa: F811
    container = {"name": "run", "image": "oracle", "memory": 1024}
    boto3.client("ecs").register_task_definition(family="oracle-run", containerDefinitions=[container])
    os.environ.update(ORACLE_DATABASE_URL=postgres_url, ORACLE_RUN_TASK_DEFINITION="oracle-run")
    with dg.DagsterInstance.from_config(str(DEPLOY / "ecs")) as instance:
        assert instance.run_launcher.task_definition.endswith("task-definition/oracle-run:1")
        assert instance.run_launcher.secrets_tags == []
        assert type(instance.run_storage).__name__ == "PostgresRunStorage"
        assert instance.get_runs() == []


def test_the_slack_manifest_has_the_scopes_that_delivery_is_tested_with():
    with FakeSlack() as slack:
        assert set(read(DEPLOY / "slack-manifest.yaml")["oauth_config"]["scopes"]["bot"]) == slack.scopes


def test_compose_publishes_nothing_beyond_loopback():
    services = read(ROOT / "compose.yaml")["services"].values()
    assert [port for service in services for port in service.get("ports", ())] == ["127.0.0.1:3000:3000"]


def test_all_that_the_dockerfile_copies_is_there_and_not_ignored():
    kept = re.findall("^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    copies = re.findall(r"^COPY (.+) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    sources = {s.replace("${LAUNCHER}", name) for line in copies for s in line.split() for name in LAUNCHERS}
    assert "deploy/ecs/" in sources
    assert [s for s in sources if not (ROOT / s).exists() or s.split("/")[0] not in kept] == []


def test_migrating_needs_only_the_database(postgres_url):  # noqa: F811
    os.environ.update(ORACLE_DATABASE_URL=postgres_url, DAGSTER_HOME=str(DEPLOY / "migrate"))
    migrated = CliRunner().invoke(migrate_command)
    assert migrated.exit_code == 0, migrated.output
    assert "Postgres" in migrated.output


def test_the_kubernetes_role_allows_each_call_that_stopping_a_run_makes():
    from dagster_k8s.client import DagsterKubernetesClient

    batch, core = MagicMock(), MagicMock()
    core.list_namespaced_pod.return_value.items = [MagicMock()]
    DagsterKubernetesClient(batch, core, print, time.sleep, time.time).delete_job("run", "oracle")
    made = {tuple(name.split("_namespaced_")) for name, *_ in batch.method_calls + core.method_calls}
    documents = yaml.safe_load_all((DEPLOY / "kubernetes" / "rbac.yaml").read_text())
    [rules] = [document["rules"] for document in documents if document["kind"] == "Role"]
    allowed = {(verb, kind[:-1]) for rule in rules for verb in rule["verbs"] for kind in rule["resources"]}
    assert ("delete", "pod") in made
    assert made <= allowed


def test_the_known_host_has_the_fingerprint_that_github_publishes():
    key = base64.b64decode((DEPLOY / "known_hosts").read_text().split()[-1])
    assert base64.b64encode(hashlib.sha256(key).digest()) == b"+DiY3wvvV6TuJJhbpZisF/zLDA0zPMSvHdkr4UvCOqU="
