# Optional, beside rbac.yaml: lets `history`, `explain --at`, `simulate --since` and `tune` find and
# read the cluster's Prometheus. Whoever has it can read every series there. It is not needed with
# --prometheus URL. Bind it with a ClusterRoleBinding, or a RoleBinding in Prometheus's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-hpa-prometheus
rules:
  - apiGroups: ['']
    resources: [services]
    verbs: [get, list]
  # Without names this would open every Service to GET requests. Add yours as NAME:PORT.
  - apiGroups: ['']
    resources: [services/proxy]
    resourceNames:
      - prometheus-k8s:9090
      - prometheus-operated:9090
      - prometheus-server:80
      - kube-prometheus-stack-prometheus:9090
      - rancher-monitoring-prometheus:9090
      - thanos-query:9090
    verbs: [get]
  # On OpenShift, also bind the built-in role cluster-monitoring-view.
  - apiGroups: [route.openshift.io]
    resources: [routes]
    resourceNames: [thanos-querier]
    verbs: [get]
