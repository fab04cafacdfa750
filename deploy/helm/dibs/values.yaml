# Built from the Dockerfile, and pushed to your own registry.
image: dibs:0.1.0

# A Secret with the keys, and every other variable that holds a password.
secret: dibs

# The rest of docs/configuration.md. Set DIBS_TRUSTED_PROXIES to your ingress controller's range.
env: {}

# One that exists already, since `dibs init` runs before the chart makes anything. With DIBS_S3_CREDENTIALS=sdk it can give the bucket's role.
serviceAccountName: ''
# Such as [{ name: my-registry }].
imagePullSecrets: []

# For a private certificate authority, mount it and set NODE_EXTRA_CA_CERTS in env:
#   volumes: [{ name: ca, configMap: { name: my-ca } }]
#   volumeMounts: [{ name: ca, mountPath: /etc/ca, readOnly: true }]
volumes: []
volumeMounts: []

ingress:
  # Without a host there is no Ingress.
  host: ''
  # Empty for the cluster's default. deploy/nginx has the timeouts and body sizes to give your controller.
  className: ''
  annotations: {}
  tlsSecret: ''

services:
  check-api:
    # Threads over one filter. `dibs plan` gives the memory and the cores.
    workers: 2
    replicas: { min: 2, max: 20 }
    resources:
      requests: { cpu: 2, memory: 1Gi }
      limits: { memory: 1Gi }
  register-api:
    replicas: { min: 2, max: 10 }
    resources:
      requests: { cpu: 500m, memory: 512Mi }
      limits: { memory: 512Mi }
  sync-worker:
    replicas: { min: 2, max: 2 }
    resources:
      requests: { cpu: 500m, memory: 512Mi }
      limits: { memory: 512Mi }
  bloom-builder:
    replicas: { min: 1, max: 1 }
    resources:
      requests: { cpu: 1, memory: 1Gi }
      limits: { memory: 1Gi }
