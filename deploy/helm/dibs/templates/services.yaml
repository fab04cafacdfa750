{{- range $app, $service := .Values.services }}
{{- $name := printf "%s-%s" $.Release.Name $app }}
{{- $labels := dict "app.kubernetes.io/name" "dibs" "app.kubernetes.io/instance" $.Release.Name "app.kubernetes.io/component" $app | toJson }}
{{- $scales := lt (int $service.replicas.min) (int $service.replicas.max) }}
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ $name }}, labels: {{ $labels }} }
spec:
  {{- if not $scales }}
  replicas: {{ $service.replicas.min }}
  {{- end }}
  selector: { matchLabels: {{ $labels }} }
  strategy: { rollingUpdate: { maxUnavailable: 0 } }
  template:
    metadata:
      labels: {{ $labels }}
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "7300" }
    spec:
      {{- include "dibs.pod" $ | nindent 6 }}
      containers:
        - name: {{ $app }}
          args: [serve, {{ $app }}{{ with $service.workers }}, --workers, {{ quote . }}{{ end }}]
          {{- include "dibs.container" $ | nindent 10 }}
          ports: [{ name: http, containerPort: 7300 }]
          resources: {{ toJson $service.resources }}
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 30 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 5, timeoutSeconds: 5 }
          # Until the ingress has stopped sending requests.
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
---
apiVersion: v1
kind: Service
metadata: { name: {{ $name }}, labels: {{ $labels }} }
spec:
  selector: {{ $labels }}
  ports: [{ name: http, port: 7300, targetPort: http }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: {{ $name }}, labels: {{ $labels }} }
spec: { maxUnavailable: 1, selector: { matchLabels: {{ $labels }} } }
{{- if $scales }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: {{ $name }}, labels: {{ $labels }} }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ $name }} }
  minReplicas: {{ $service.replicas.min }}
  maxReplicas: {{ $service.replicas.max }}
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 50 } }
{{- end }}
{{- end }}
