{{- define "dibs.container" -}}
image: {{ .Values.image | quote }}
envFrom:
  - secretRef: { name: {{ .Values.secret | quote }} }
{{- with .Values.env }}
env:
  {{- range $name, $value := . }}
  {{- /* Helm would write a large number as 4e+09. */}}
  - { name: {{ $name }}, value: {{ kindIs "float64" $value | ternary (int64 $value) $value | quote }} }
  {{- end }}
{{- end }}
{{- with .Values.volumeMounts }}
volumeMounts: {{ toJson . }}
{{- end }}
securityContext:
  runAsNonRoot: true
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "dibs.pod" -}}
automountServiceAccountToken: false
# Kubernetes would set DIBS_PORT for a Service named dibs.
enableServiceLinks: false
{{- with .Values.serviceAccountName }}
serviceAccountName: {{ quote . }}
{{- end }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- with .Values.volumes }}
volumes: {{ toJson . }}
{{- end }}
{{- end }}
