{{- with .Values.ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $.Release.Name }}
  annotations:
    {{- range $name, $value := $.Values.ingress.annotations }}
    {{ quote $name }}: {{ quote $value }}
    {{- end }}
spec:
  {{- with $.Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if $.Values.ingress.tlsSecret }}
  tls: [{ hosts: [{{ quote . }}], secretName: {{ $.Values.ingress.tlsSecret }} }]
  {{- end }}
  rules:
    - host: {{ quote . }}
      http:
        # The routes of deploy/nginx. /metrics is not among them.
        paths:
          {{- range $path := list "/v1/check" "/v1/policy" "/v1/admin/explain" "/readyz" }}
          - { path: {{ $path }}, pathType: Exact, backend: { service: { name: {{ $.Release.Name }}-check-api, port: { name: http } } } }
          {{- end }}
          {{- range $path, $type := dict "/v1" "Prefix" "/assets" "Prefix" "/" "Exact" "/console" "Exact" "/openapi.json" "ImplementationSpecific" }}
          - { path: {{ $path }}, pathType: {{ $type }}, backend: { service: { name: {{ $.Release.Name }}-register-api, port: { name: http } } } }
          {{- end }}
{{- end }}
