# All that `kubectl hpa` reads. Bind it with a ClusterRoleBinding, or a RoleBinding for one namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-hpa
rules:
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [pods, events, replicationcontrollers]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, replicasets]
    verbs: [get, list, watch]
  - apiGroups: [apps.openshift.io, argoproj.io]
    resources: [deploymentconfigs, rollouts]
    verbs: [get, list, watch]
  # The replica count and selector of any other kind of target.
  - apiGroups: ['*']
    resources: ['*/scale']
    verbs: [get]
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [list]
  - apiGroups: [custom.metrics.k8s.io, external.metrics.k8s.io]
    resources: ['*']
    verbs: [get, list]
  # Only to say why a metrics API fails.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get]
  # The rest is for `conflicts`, which names the checks that it may not run. ScaledObjects also say
  # whether a failing metric is safe to read.
  - apiGroups: ['']
    resources: [resourcequotas, namespaces]
    verbs: [get, list]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-status, argocd-cm]
    verbs: [get]
  - apiGroups: [keda.sh, autoscaling.k8s.io, flagger.app, argoproj.io, quay.redhat.com]
    resources: [scaledobjects, verticalpodautoscalers, canaries, applications, quayregistries]
    verbs: [list]
  - apiGroups: [kustomize.toolkit.fluxcd.io, helm.toolkit.fluxcd.io]
    resources: [kustomizations, helmreleases]
    verbs: [list]
  - apiGroups: [machine.openshift.io, cluster.x-k8s.io, cluster.k8s.io]
    resources: [machinesets, machinedeployments]
    verbs: [list]
  - apiGroups: [autoscaling.openshift.io, karpenter.sh]
    resources: [machineautoscalers, nodepools]
    verbs: [list]
