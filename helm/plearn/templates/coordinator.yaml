{{- $self := list $ "coordinator" }}
{{- $name := include "plearn.name" . }}
{{- $storage := .Values.storage }}
{{- $shared := or $storage.url (eq $storage.volume.accessMode "ReadWriteMany") }}
{{- $several := gt (int .Values.coordinator.replicas) 1 }}
{{- if and $several (not $shared) }}
{{- fail "several coordinators must share their storage: set storage.url to a bucket, or storage.volume.accessMode to ReadWriteMany" }}
{{- end }}
{{- /* Not every class can enlarge a volume, so an upgrade leaves it as it is. */}}
{{- $volume := deepCopy $storage.volume }}
{{- if not $volume.size }}
{{- $claim := lookup "v1" "PersistentVolumeClaim" .Release.Namespace (printf "%s-store" $name) }}
{{- $_ := set $volume "size" (dig "spec" "resources" "requests" "storage" "100Gi" $claim) }}
{{- end }}
{{- $quotas := deepCopy (.Values.coordinator.quotas | default dict) }}
{{- if not (or $quotas.storage $storage.url $storage.volume.existingClaim) }}
{{- $amount := regexFind "[0-9.]+" $volume.size }}
{{- $_ := set $quotas "storage" (printf "%v%s" (divf $amount 2) (trimPrefix $amount $volume.size)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plearn.metadata" $self | nindent 2 }}
spec:
  replicas: {{ .Values.coordinator.replicas }}
  # A volume that one node holds must be let go before the new pod can start.
  strategy:
    type: RollingUpdate
    rollingUpdate: {{ if $shared }}{maxSurge: 1, maxUnavailable: 0}{{ else }}{maxSurge: 0, maxUnavailable: 1}{{ end }}
  selector:
    matchLabels:
      {{- include "plearn.selector" $self | nindent 6 }}
  template:
    {{- include "plearn.pod" $self | nindent 4 }}
      serviceAccountName: {{ $name }}-coordinator
      containers:
        - {{ include "plearn.container" $self | indent 10 | trim }}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          {{- with $storage.secret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          command: [plearnd, coordinator]
          args:
            - --data-dir=/var/lib/plearn
            - --listen=:7420
            - --advertise=[$(POD_IP)]:7420
            - --lease=10s
            - --max-memory={{ include "plearn.memory" (list 70 .Values.coordinator .Values.worker) }}
            - --max-data={{ .Values.coordinator.maxData | default "32Gi" }}
            {{- range $kind, $quota := $quotas }}
            {{- if $quota }}
            - --user-max-{{ $kind }}={{ kindIs "string" $quota | ternary $quota (int64 $quota) }}
            {{- end }}
            {{- end }}
            {{- with .Values.coordinator.keep }}
            - --keep={{ . }}
            {{- end }}
            {{- with $storage.url }}
            - {{ printf "--store=%s" . | quote }}
            {{- end }}
            {{- if and .Values.etcd.external.endpoints .Values.etcd.external.shared }}
            - --shared-etcd
            {{- end }}
            {{- include "plearn.daemonArgs" $self | nindent 12 }}
          {{- include "plearn.daemonPorts" . | nindent 10 }}
            - {name: api, containerPort: 7420}
          volumeMounts:
            - {name: credentials, mountPath: /etc/plearn/credentials, readOnly: true}
            - {name: data, mountPath: /var/lib/plearn}
            {{- if $storage.secret }}
            - {name: storage, mountPath: /etc/plearn/storage, readOnly: true}
            {{- end }}
      volumes:
        - {{ include "plearn.credentials" $self | indent 10 | trim }}
        - name: data
          {{- if $storage.url }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim: {claimName: {{ $storage.volume.existingClaim | default (printf "%s-store" $name) | quote }}}
          {{- end }}
        {{- with $storage.secret }}
        - name: storage
          secret: {secretName: {{ quote . }}, defaultMode: 0440}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "plearn.metadata" $self | nindent 2 }}
  annotations: {{ toJson .Values.coordinator.service.annotations }}
spec:
  type: {{ .Values.coordinator.service.type }}
  selector:
    {{- include "plearn.selector" $self | nindent 4 }}
  ports:
    - {name: api, port: {{ .Values.coordinator.service.port }}, targetPort: api, appProtocol: tcp}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "plearn.metadata" $self | nindent 2 }}
  annotations: {{ toJson $storage.serviceAccountAnnotations }}
automountServiceAccountToken: false
{{- if not (or $storage.url $storage.volume.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "plearn.metadata" (append $self "store") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  {{- include "plearn.claim" $volume | nindent 2 }}
{{- end }}
{{- if $several }}
---
{{ include "plearn.budget" (append $self 1) }}
{{- end }}
