{{- /* Two authorities, so that a user's certificate means nothing to etcd. Each holder is named by its Secret. */}}
{{- $name := include "plearn.name" . }}
{{- $api := dict
  "coordinator" (dict "name" "coordinator:default" "hosts" (list "plearn-coordinator"))
  "worker" (dict "name" "worker:default" "hosts" (list "plearn-worker"))
  "monitor" (dict "name" "monitor:default")
  "reanalysis" (dict "name" "user:reanalysis") }}
{{- range .Values.tls.users }}
{{- $_ := set $api (printf "user-%s" .) (dict "name" (printf "user:%s" .)) }}
{{- end }}
{{- $authorities := dict "authority" (dict "name" "plearn authority" "holders" $api) }}
{{- if not .Values.etcd.external.endpoints }}
{{- $_ := set $authorities "etcd-authority" (dict "name" "plearn etcd authority" "holders" (dict
  "etcd" (dict "name" "etcd:member" "hosts" (list "plearn-etcd" "localhost" (printf "*.%s-etcd" $name)))
  "coordinator-etcd" (dict "name" "coordinator:default")
  "worker-etcd" (dict "name" "worker:default"))) }}
{{- end }}

{{- range $secret, $authority := $authorities }}
{{- include (ternary "plearn.managedCertificates" "plearn.generatedCertificates" $.Values.tls.certManager) (list $ $secret $authority) }}
{{- end }}
