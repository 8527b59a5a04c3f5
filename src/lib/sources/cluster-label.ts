/** Whether a label of a series says which cluster it is of. OpenShift's is `_id`. */
export const namesCluster = (label: string): boolean =>
  /^_id$|^tenant_id$|^(?!.*replica).*cluster/i.test(label);
