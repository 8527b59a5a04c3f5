import { stage } from '../test/cluster/harness/stage.js';
import { busy } from '../test/support/objects.js';
import { times } from '../test/support/random.js';

/** Enough env, ports and probes to bring a pod near the size of a real one. */
const container = {
  name: 'app',
  image: 'example.com/shop/app:1.2.3',
  env: times(8, (n) => ({ name: `SETTING_${n}`, value: `a value of ordinary length ${n}` })),
  ports: [{ containerPort: 8080, name: 'http' }],
  readinessProbe: { httpGet: { path: '/ready', port: 8080 } },
  resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
};

/** HPAs numbered from `first`, 20 to a namespace, each on a Deployment of 5 pods that is on target. */
export async function stageFleet(plane, first, count) {
  const pod = { spec: { containers: [container] } };
  const condition = (type, status, reason) => ({
    type,
    status,
    reason,
    message: reason,
    lastTransitionTime: '2026-01-01T00:00:00Z',
  });
  const status = {
    currentReplicas: 5,
    desiredReplicas: 5,
    currentMetrics: [
      {
        type: 'Resource',
        resource: { name: 'cpu', current: { averageUtilization: 50, averageValue: '50m' } },
      },
    ],
    conditions: [
      condition('AbleToScale', 'True', 'ReadyForNewScale'),
      condition('ScalingActive', 'True', 'ValidMetricFound'),
      condition('ScalingLimited', 'False', 'DesiredWithinRange'),
    ],
  };
  const scenarios = times(count, (n) => ({
    name: `app-${first + n}`,
    namespace: `team-${Math.floor((first + n) / 20)}`,
    pods: busy(5, '50m', pod),
    template: pod,
    status,
  }));
  await stage(plane, ...scenarios);
}
