{{- /* Takes the root context and some components, and selects their pods. */}}
{{- define "plearn.pods" -}}
podSelector:
  matchLabels:
    {{- include "plearn.instance" (first .) | nindent 4 }}
  matchExpressions:
    - {key: app.kubernetes.io/component, operator: In, values: {{ toJson (rest .) }}}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $ownEtcd := not .Values.etcd.external.endpoints }}
{{- range $component := list "coordinator" "worker" "reanalysis" (ternary "etcd" "" $ownEtcd) | compact }}
{{- /* A bucket, an outside etcd or a data service can be anywhere. */}}
{{- $confined := or (eq $component "etcd") (and (ne $component "reanalysis") $ownEtcd (not $.Values.storage.url)) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "plearn.metadata" (list $ $component) | nindent 2 }}
spec:
  {{- include "plearn.pods" (list $ $component) | nindent 2 }}
  policyTypes: [Ingress{{ if $confined }}, Egress{{ end }}]
  {{- if or (has $component (list "coordinator" "etcd")) (and $policy.monitors (eq $component "worker")) }}
  ingress:
    {{- if eq $component "coordinator" }}
    - ports: [{port: 7420}]
      {{- if or $policy.clients (eq $.Values.coordinator.service.type "ClusterIP") }}
      from:
        - {{ include "plearn.pods" (list $ "coordinator" "worker" "reanalysis") | indent 10 | trim }}
        {{- range $policy.clients }}
        - {{ toJson . }}
        {{- end }}
      {{- end }}
    {{- else if eq $component "etcd" }}
    - ports: [{port: 2379}]
      from:
        - {{ include "plearn.pods" (list $ "coordinator" "worker") | indent 10 | trim }}
    - ports: [{port: 2380}]
      from:
        - {{ include "plearn.pods" (list $ "etcd") | indent 10 | trim }}
    {{- end }}
    {{- with $policy.monitors }}
    - ports: [{port: {{ ternary 2381 7423 (eq $component "etcd") }}}]
      from: {{ toJson . }}
    {{- end }}
  {{- end }}
  {{- if $confined }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        - {{ include "plearn.pods" (list $ "coordinator" "etcd") | indent 10 | trim }}
  {{- end }}
{{- end }}
{{- end }}
