apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-init
  annotations: { helm.sh/hook: "pre-install,pre-upgrade" }
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      {{- include "dibs.pod" . | nindent 6 }}
      containers:
        - name: init
          args: [init]
          {{- include "dibs.container" . | nindent 10 }}
