- id: renderlint
  name: renderlint
  description: Finds faults in the templates that generate configuration files
  entry: renderlint check
  language: python
  types: [text]
  # Templates, and the files that can render one or set its values.
  files: (?i)(^|/)(templates|\.chezmoitemplates|group_vars|host_vars)/|\.(j2|jinja2?|sls|erb|epp|pp|rb|tmpl|tpl|ctmpl|gotmpl|tftpl|tf|tofu|tfvars|hcl|nomad|job|e?ya?ml)$
  # Each run reads the whole project, on every core.
  require_serial: true
