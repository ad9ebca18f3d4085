# The daemon and the UI run as oracle-dagster, which starts and stops runs. A run has no right in the cluster.
apiVersion: v1
kind: ServiceAccount
metadata: {name: oracle-dagster, namespace: oracle}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: oracle-run, namespace: oracle}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: oracle-launcher, namespace: oracle}
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get, list, delete]
  - apiGroups: [batch]
    resources: [jobs/status]
    verbs: [get]
  # Stopping a run deletes its job, and then its pod.
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  # To say why a run's pod died.
  - apiGroups: [""]
    resources: [pods, pods/log, events]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: oracle-launcher, namespace: oracle}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: oracle-launcher}
subjects:
  - {kind: ServiceAccount, name: oracle-dagster, namespace: oracle}
