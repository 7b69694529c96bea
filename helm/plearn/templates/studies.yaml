{{- $self := list $ "reanalysis" }}
{{- $name := include "plearn.name" . }}
{{- $shared := .Values.reanalysis }}
{{- range $key, $study := .Values.studies }}
{{- $suffix := printf "study-%s" $key }}
{{- $own := printf "%s-%s" $name $suffix }}
{{- $metadata := include "plearn.metadata" (append $self $suffix) }}
{{- $settings := merge (dict "source" ($study.source | default "gdc") "cohort" $study.cohort) ($study.settings | default dict) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- $metadata | nindent 2 }}
data: {{ merge (dict "study.yaml" (toYaml $settings)) ($study.files | default dict) | toJson }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- $metadata | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  {{- include "plearn.claim" (merge (dict "size" ($study.volumeSize | default $shared.volume.size)) $shared.volume) | nindent 2 }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- $metadata | nindent 2 }}
spec:
  schedule: {{ $study.schedule | default $shared.schedule | quote }}
  timeZone: {{ quote $shared.timeZone }}
  suspend: {{ $study.suspend | default false }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 86400
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: {{ int $shared.deadlineSeconds }}
      podFailurePolicy:
        rules:
          # Bad input stays bad.
          - action: FailJob
            onExitCodes: {operator: In, values: [2]}
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
      template:
        {{- include "plearn.pod" $self | nindent 8 }}
          restartPolicy: Never
          containers:
            - {{ include "plearn.container" $self | indent 14 | trim }}
              command: [plearnctl, reanalyze]
              args:
                - /etc/plearn/study/study.yaml
                - --out=/var/lib/plearn/results
                - --cache=/var/lib/plearn/cache
                - --scratch=/var/lib/plearn/cache
                - --server={{ $name }}-coordinator:{{ $.Values.coordinator.service.port }}
                - --credentials=/etc/plearn/credentials
                - --timeout=10m
                - --max-memory={{ include "plearn.memory" (list 100 $shared) }}
                {{- range $study.share }}
                - --share={{ . }}
                {{- end }}
                {{- range $shared.extraArgs }}
                - {{ quote . }}
                {{- end }}
              volumeMounts:
                - {name: credentials, mountPath: /etc/plearn/credentials/user, readOnly: true}
                - {name: study, mountPath: /etc/plearn/study, readOnly: true}
                - {name: data, mountPath: /var/lib/plearn}
          volumes:
            - name: credentials
              secret: {secretName: {{ $name }}-reanalysis, defaultMode: 0440}
            - name: study
              configMap: {name: {{ $own }}}
            - name: data
              persistentVolumeClaim: {claimName: {{ $own }}}
{{- if ne (dig "status" "phase" "" (lookup "v1" "PersistentVolumeClaim" $.Release.Namespace $own)) "Bound" }}
---
# Most storage classes bind a claim only when a pod uses it. Without this pod,
# helm --wait would wait for the study's first run. A Job cannot be changed, so
# its name follows its values.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "plearn.metadata" (append $self (printf "%s-%s" $suffix (list $.Values $.Chart.Version | toJson | sha256sum | trunc 6))) | nindent 2 }}
spec:
  template:
    {{- include "plearn.pod" $self | nindent 4 }}
      restartPolicy: Never
      containers:
        - {{ include "plearn.container" $self | indent 10 | trim }}
          command: [plearnctl, version]
          volumeMounts:
            - {name: data, mountPath: /var/lib/plearn}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: {{ $own }}}
{{- end }}
{{- end }}
