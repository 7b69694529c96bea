{{- if .Values.metrics.podMonitor.enabled }}
{{- $secret := printf "%s-monitor" (include "plearn.name" .) }}
{{- range $component := list "coordinator" "worker" }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "plearn.metadata" (list $ $component) | nindent 2 }}
    {{- range $key, $value := $.Values.metrics.podMonitor.labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "plearn.selector" (list $ $component) | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      scheme: https
      tlsConfig:
        serverName: plearn-{{ $component }}
        ca: {secret: {name: {{ $secret }}, key: ca.crt}}
        cert: {secret: {name: {{ $secret }}, key: tls.crt}}
        keySecret: {name: {{ $secret }}, key: tls.key}
{{- end }}
{{- end }}
