apiVersion: v1
kind: Namespace
metadata:
  name: kedalio
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# The sandbox needs more than the level `baseline` allows. Keep nothing else here.
apiVersion: v1
kind: Namespace
metadata:
  name: kedalio-jobs
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: server
  namespace: kedalio
---
# A job may do nothing in the cluster.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: job
  namespace: kedalio-jobs
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: start-jobs
  namespace: kedalio-jobs
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, delete, list]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: start-jobs
  namespace: kedalio-jobs
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: start-jobs
subjects:
  - kind: ServiceAccount
    name: server
    namespace: kedalio
