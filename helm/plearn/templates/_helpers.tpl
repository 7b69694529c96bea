{{/*
The prefix of every name. It is short enough for a study's CronJob, which may
have 52 characters; a longer one ends in a hash, so that it stays unique.
*/}}
{{- define "plearn.name" -}}
{{- $name := ternary .Release.Name (printf "%s-plearn" .Release.Name) (contains "plearn" .Release.Name) | replace "." "-" -}}
{{- if gt (len $name) 30 -}}
{{- $name = printf "%s-%s" (trunc 24 $name | trimSuffix "-") (sha256sum $name | trunc 5) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{- define "plearn.instance" -}}
app.kubernetes.io/name: plearn
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* The templates from here on take a list: the root context, and a component. */}}
{{- define "plearn.selector" -}}
{{ include "plearn.instance" (first .) }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end -}}

{{/* An object's name and labels. A third item, if given, ends the name in place of the component. */}}
{{- define "plearn.metadata" -}}
{{- $ := first . -}}
name: {{ include "plearn.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "plearn.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end -}}

{{/* A pod template, up to its containers and volumes. */}}
{{- define "plearn.pod" -}}
{{- $ := first . -}}
{{- $values := index $.Values (index . 1) -}}
metadata:
  labels:
    {{- include "plearn.selector" . | nindent 4 }}
  annotations: {{ toJson $values.podAnnotations }}
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
  securityContext: {{ toJson $.Values.podSecurityContext }}
  nodeSelector: {{ toJson $values.nodeSelector }}
  tolerations: {{ toJson $values.tolerations }}
  {{- if $values.affinity }}
  affinity: {{ toJson $values.affinity }}
  {{- else }}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                {{- include "plearn.selector" . | nindent 16 }}
  {{- end }}
{{- end -}}

{{/* What every container has. It ends inside env, so more may follow. */}}
{{- define "plearn.container" -}}
{{- $ := first . -}}
{{- $values := index $.Values (index . 1) -}}
{{- $image := $values.image | default $.Values.image -}}
name: {{ index . 1 }}
image: {{ printf "%s:%s" $image.repository ($image.tag | default $.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext: {{ toJson $.Values.securityContext }}
resources: {{ toJson $values.resources }}
terminationMessagePolicy: FallbackToLogsOnError
env:
  - {name: GOMEMLIMIT, value: {{ include "plearn.memory" (list 85 $values) }}}
  {{- range $values.extraEnv }}
  - {{ toJson . }}
  {{- end }}
{{- end -}}

{{/* Takes a percentage and some components' values. Gives that share of their least memory limit. */}}
{{- define "plearn.memory" -}}
{{- $least := 1000000000 -}}
{{- range rest . -}}
{{- $limit := .resources.limits.memory -}}
{{- $least = min $least (mul (regexFind "[0-9]+" $limit | atoi) (ternary 1024 1 (hasSuffix "Gi" $limit))) -}}
{{- end -}}
{{ div (mul $least (first .)) 100 }}MiB
{{- end -}}

{{/* The last arguments of a coordinator or a worker. */}}
{{- define "plearn.daemonArgs" -}}
{{- $ := first . -}}
- --credentials=/etc/plearn/credentials
- {{ printf "--etcd=%s" (include "plearn.etcdEndpoints" $) | quote }}
- --health-listen=:7422
- --metrics-listen=:7423
- --log-level={{ $.Values.logLevel }}
- --log-format={{ $.Values.logFormat }}
{{- range (index $.Values (index . 1)).extraArgs }}
- {{ quote . }}
{{- end }}
{{- end -}}

{{/* The probes and ports of a coordinator or a worker. It ends inside ports, so more may follow. */}}
{{- define "plearn.daemonPorts" -}}
{{ include "plearn.probes" (list "grpc: {port: 7422}" "grpc: {port: 7422, service: ready}") }}
ports:
  - {name: health, containerPort: 7422}
  - {name: metrics, containerPort: 7423}
{{- end -}}

{{/* Takes the checks of life and of readiness. They are patient, since these pods use all the CPU that they get. */}}
{{- define "plearn.probes" -}}
startupProbe: { {{- first . }}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
livenessProbe: { {{- first . }}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
readinessProbe: { {{- last . }}, periodSeconds: 3, timeoutSeconds: 5, failureThreshold: 3}
{{- end -}}

{{/* The volume with a daemon's credentials, for plearn's API and for etcd. */}}
{{- define "plearn.credentials" -}}
{{- $ := first . -}}
{{- $role := index . 1 -}}
{{- $etcd := printf "%s-%s-etcd" (include "plearn.name" $) $role -}}
{{- if $.Values.etcd.external.endpoints -}}
{{- $key := printf "%sSecret" $role -}}
{{- $etcd = required (printf "an outside etcd needs etcd.external.%s" $key) (index $.Values.etcd.external $key) -}}
{{- end -}}
name: credentials
projected:
  defaultMode: 0440
  sources:
    - {{ include "plearn.bundle" (list (printf "%s-%s" (include "plearn.name" $) $role) $role) }}
    - {{ include "plearn.bundle" (list $etcd (printf "%s/etcd" $role)) }}
{{- end -}}

{{/* Takes a Secret and a folder, and projects the one into the other. */}}
{{- define "plearn.bundle" -}}
{{- $items := list -}}
{{- range $file := list "ca.crt" "tls.crt" "tls.key" -}}
{{- $items = append $items (dict "key" $file "path" (printf "%s/%s" (last $) $file)) -}}
{{- end -}}
secret: {{ dict "name" (first .) "items" $items | toJson }}
{{- end -}}

{{- define "plearn.etcdEndpoints" -}}
{{- $name := printf "%s-etcd" (include "plearn.name" .) -}}
{{- $members := list -}}
{{- range until (int .Values.etcd.replicas) -}}
{{- $members = append $members (printf "https://%s-%d.%s:2379" $name . $name) -}}
{{- end -}}
{{- join "," (.Values.etcd.external.endpoints | default $members) -}}
{{- end -}}

{{/* Takes a volume's values, and gives a claim's spec. */}}
{{- define "plearn.claim" -}}
accessModes: [{{ .accessMode | default "ReadWriteOnce" }}]
resources:
  requests: {storage: {{ .size }}}
{{- with .storageClass }}
storageClassName: {{ quote . }}
{{- end }}
{{- end -}}

{{/* Takes the root context, a component, and how many of its pods may be evicted at once. */}}
{{- define "plearn.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "plearn.metadata" (initial .) | nindent 2 }}
spec:
  maxUnavailable: {{ last . }}
  selector:
    matchLabels:
      {{- include "plearn.selector" . | nindent 6 }}
{{- end -}}
