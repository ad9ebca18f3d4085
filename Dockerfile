# One image for the daemon, the UI and the runs. LAUNCHER is a folder of deploy/: compose, ecs or kubernetes.
FROM python:3.11-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 oracle \
    && install -d -o oracle -g oracle /var/lib/oracle /opt/dagster /opt/dagster/migrate

ARG LAUNCHER=compose
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 DAGSTER_HOME=/opt/dagster ORACLE_HOME=/var/lib/oracle

WORKDIR /src
COPY requirements.lock ./
RUN pip install --no-deps -r requirements.lock \
    && if [ "$LAUNCHER" = kubernetes ]; then pip install -c requirements.lock dagster-k8s; fi

COPY pyproject.toml README.md ./
COPY oracle_pipeline oracle_pipeline
COPY assets assets
COPY sensors sensors
RUN pip install --no-deps .

COPY oracle_pipeline/orchestration/workspace.yaml /opt/dagster/
COPY deploy/${LAUNCHER}/ /opt/dagster/
COPY deploy/migrate/ /opt/dagster/migrate/
COPY deploy/known_hosts /etc/ssh/ssh_known_hosts

USER 1000
WORKDIR /opt/dagster
CMD ["dagster-daemon", "run"]
