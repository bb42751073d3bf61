//! `renderlint preview`.

use renderlint_tests::{Output, Project};

use crate::{TASKS, TEMPLATE, role};

const MANIFEST: &str = "c/templates/a.yaml";

fn chart(values: &str, template: &str) -> Project {
    let project = Project::new("--- c/Chart.yaml\napiVersion: v2\nname: shop\nversion: 1.2.3\n");
    project.write("c/values.yaml", values);
    project.write(MANIFEST, template);
    project
}

fn in_role(defaults: &str, template: &str, flags: &[&str]) -> Output {
    let project = role(&format!("--- roles/app/defaults/main.yml\n{defaults}\n"));
    project.write(TEMPLATE, template);
    project.run(&[&["preview", TEMPLATE], flags].concat())
}

/// Helm 4.2 writes the same for this chart.
#[test]
fn a_chart_is_rendered_as_helm_does_it() {
    let values =
        "size: 2000000\ngone: null\nnote: '{{ .Chart.Name }}!'\nmap: {b10: 'on', b9: [1, {c: \"x\\ny\"}], _: 1.5}\n";
    let template = r#"name: {{ printf "%s-%s" .Release.Name .Chart.Version | trunc 15 | trimSuffix "." }}
size: {{ .Values.size }} {{ div .Values.size 3 }} {{ hasKey .Values "gone" }}
note: {{ tpl .Values.note . | quote }}
sum: {{ "a" | sha256sum | trunc 8 }}
json: {{ merge (dict "a" false) (dict "a" "<") | toJson }}
map: {{- toYaml .Values.map | nindent 2 }}
"#;
    let output = chart(values, template).run(&["preview", MANIFEST]);
    let expected = r#"name: release-name-1
size: 2e+06 666666 false
note: "shop!"
sum: ca978112
json: {"a":"\u003c"}
map:
  _: 1.5
  b9:
  - 1
  - c: |-
      x
      y
  b10: "on"
"#;
    assert_eq!((output.code, output.stdout.as_str()), (0, expected), "{output:?}");
}

#[test]
fn every_host_fills_in_its_data_and_takes_a_setting() {
    for (files, template, setting) in [
        (
            "--- c/Chart.yaml\nname: c\n--- c/values.yaml\nport: 1\n--- c/templates/a.yaml\nport: {{ .Values.port }}\n",
            "c/templates/a.yaml",
            "port=2",
        ),
        (
            "--- r/tasks/main.yml\n- template: {src: a.j2, dest: /a}\n--- r/defaults/main.yml\nbase: 1\nport: '{{ base }}'\n--- r/templates/a.j2\nport: {{ port }}\n",
            "r/templates/a.j2",
            "base=2",
        ),
        (
            "--- m/manifests/init.pp\nclass m ($base = 1) { $port = $base\nfile { '/a': content => template('m/a.erb') } }\n--- m/templates/a.erb\nport: <%= @port %>\n",
            "m/templates/a.erb",
            "base=2",
        ),
        (
            "--- m/manifests/init.pp\nclass m { file { '/a': content => epp('m/a.epp') } }\n--- m/templates/a.epp\n<%- | $port = 1 | -%>\nport: <%= $port %>\n",
            "m/templates/a.epp",
            "port=2",
        ),
        (
            "--- c/metadata.rb\nname 'c'\n--- c/attributes/default.rb\ndefault['c']['port'] = 1\n--- c/recipes/default.rb\ntemplate '/a' do\n  source 'a.erb'\nend\n--- c/templates/a.erb\nport: <%= node['c']['port'] %>\n",
            "c/templates/a.erb",
            "node.c.port=2",
        ),
        (
            "--- s/init.sls\n/a:\n  file.managed:\n    - source: salt://s/a.j2\n    - template: jinja\n    - context: {port: 1}\n--- s/a.j2\nport: {{ port }}\n",
            "s/a.j2",
            "port=2",
        ),
        (
            "--- main.tf\nvariable \"port\" { default = 1 }\nresource \"local_file\" \"a\" {\n  filename = \"a\"\n  content = templatefile(\"a.tftpl\", { p = var.port })\n}\n--- a.tftpl\nport: ${p}\n",
            "a.tftpl",
            "var.port=2",
        ),
        ("--- .chezmoidata.yaml\nport: 1\n--- dot_a.tmpl\nport: {{ .port }}\n", "dot_a.tmpl", "port=2"),
    ] {
        let project = Project::new(files);
        let (plain, set) = (project.run(&["preview", template]), project.run(&["preview", template, "--set", setting]));
        assert_eq!([&plain.stdout, &set.stdout], ["port: 1\n", "port: 2\n"], "{plain:?} {set:?}");
        assert!(!set.stderr.contains("warning"), "{set:?}");
    }
}

#[test]
fn each_render_is_given_and_told_apart() {
    let project = role("");
    project.write(TASKS, "- template: {src: app.yml.j2, dest: '/etc/{{ item }}'}\n  loop: [a, b]\n");
    project.write(TEMPLATE, "name: {{ item }}\n");
    let output = project.run(&["preview", TEMPLATE]);
    assert_eq!(output.stdout, "name: a\nname: b\n");
    assert!(output.stderr.contains("(2 of 2): written to /etc/b"), "{output:?}");
    let renders = &project.run(&["preview", "roles", "--format", "json"]).json()["renders"];
    assert_eq!([&renders[1]["file"], &renders[1]["text"]], [TEMPLATE, "name: b\n"]);
}

#[test]
fn what_is_unknown_is_marked() {
    let template = "{% set all = [] %}{% if ansible_os_family == 'a' %}{{ all.append(1) }}x{% else %}y{% endif %} \
        {{ ansible_fqdn | upper }} {{ all }} {% for host in groups.db %}h{% endfor %}";
    let output = in_role("", template, &[]);
    let expected = "«if»x«else»y«end» «unknown ansible_fqdn» «unknown all» «for»h«end»";
    assert_eq!((output.code, output.stdout.as_str()), (0, expected));
    assert!(output.stderr.contains("app.yml.j2:1:25: this condition is unknown"), "{output:?}");
}

#[test]
fn a_refused_render_says_so() {
    let helm = |template| chart("a: ''", template).run(&["preview", MANIFEST]);
    for (output, said) in [
        (helm("a: {{ required \"give it\" .Values.a }}"), "a.yaml:1:7: Helm refuses the render at `required`"),
        (
            helm("{{ define \"x\" }}{{ fail \"no\" }}{{ end }}{{ $x := include \"x\" . }}"),
            "refuses the render at `include`",
        ),
        (helm("a: {{ .Values.b.c }}"), "refuses the render at `b`"),
        (helm("a: {{ if }}"), "does not parse"),
        (in_role("", "a: {{ port }}", &[]), "nothing defines `port`"),
        (in_role("", "{% if port > 1 %}a{% endif %}", &[]), "refuses the render at `port`"),
    ] {
        assert!(output.code == 1 && output.stderr.contains(said), "{said}: {output:?}");
    }
    assert_eq!(helm("{{ if .Values.a }}{{ fail \"no\" }}{{ end }}").code, 0);
}

#[test]
fn bad_arguments_are_told_without_their_values() {
    for (flags, code, said) in [
        (["--set", "hunter"], 2, "--set number 1 is not KEY=VALUE"),
        (["--set", "a=[hunter"], 2, "no JSON"),
        (["--set", "prot=hunter"], 0, "nothing reads `prot`"),
        (["--env", "prod"], 2, "no environment is called `prod`"),
    ] {
        let output = in_role("port: 1", "{{ port }}", &flags);
        assert!(output.code == code && output.stderr.contains(said) && !output.stderr.contains("hunter"), "{output:?}");
    }
    assert_eq!(role("").run(&["preview", TASKS]).code, 2);
}

#[test]
fn piped_output_is_exact() {
    assert_eq!(in_role("a: \"\\e[2J\"", "::x {{ a }}", &[]).stdout, "::x \x1b[2J");
}

/// Whatever is made from a secret differs when the secret does, so equal outputs hold nothing of it.
fn assert_masked(case: &str, preview: impl Fn(&str) -> Output) {
    for pair in [["hunter2", "gatherer34"], ["73947394", "3836383"]] {
        let [first, second] = pair.map(&preview);
        assert!(first.code == 0 && first.stdout.contains('«'), "{case}: {first:?}");
        assert_eq!((first.stdout, first.stderr), (second.stdout, second.stderr), "{case}");
    }
}

#[test]
fn no_form_of_a_charts_secret_is_printed() {
    let template = r#"{{- define "s" }}kind: Secret
data:
  a: {{ .Values.plain | toString | b64enc }}
stringData:
  b: |
    {{ .Values.plain }}
  c: @
{{ end }}{{ $p := .Values.db.password }}
a: {{ $p }} {{ $p | quote }} {{ $p | toString | b64enc }} {{ $p | toString | sha256sum }} {{ $p | toString | upper | trunc 3 }}
b: {{ $p | int }} {{ add $p 1 }} {{ $p | toString | len }} {{ printf "%v-%q" $p $p }} {{ $p | toString | splitList "" }}
c: {{ toJson .Values.db }} {{ toYaml .Values.db | b64enc }} {{ .Values.db }} {{ toToml .Values.db }} {{ values .Values.db }}
d: {{ dict (toString $p) 1 }} {{ set (dict) (toString $p) 1 }} {{ (toYaml .Values.db | fromYaml).password }}
e: {{ include "s" . | sha256sum }} {{ (include "s" . | fromYaml).data }} {{ tpl "{{ .Values.db.password }}" . }}
f: {{ toJson .Values.env }} {{ "password: @" | b64enc }} {{ .Files.Get "tls.key" }} {{ range .Values.db }}{{ . }}{{ end }}
g: postgres://app:@@db/x {{ .Values.db.otherPassword | default "@" }}
apiToken: {{ "@" | b64enc }}
env:
  - name: DB_PASSWORD
    value: "@"
args: [--password=@]
---
{{ include "s" . }}"#;
    assert_masked("chart", |secret| {
        let values = "db: {password: @}\nplain: @\nenv: [{name: API_TOKEN, value: @}]\n".replace('@', secret);
        let project = chart(&values, &template.replace("@@", "@\0").replace('@', secret).replace('\0', "@"));
        project.write("c/tls.key", secret);
        project.run(&["preview", MANIFEST])
    });
    assert_masked("--set", |secret| {
        chart("", "{{ toYaml .Values }}{{ .Values.a | toJson | b64enc }}").run(&[
            "preview",
            MANIFEST,
            "--set",
            &format!("a.token={secret}"),
        ])
    });
}

#[test]
fn no_form_of_a_roles_secret_is_printed() {
    for template in [
        "{{ db.password }} {{ db | to_json }} {{ db | to_nice_yaml | b64encode }} {{ db }} {{ db.values() | list }}",
        "{{ copy }} {{ copy | int + 1 }} {{ copy | string | hash('sha256') }} {{ (copy | string)[:3] }} {{ copy | float }}",
        "{{ {copy: 1} }} {{ '%s' % copy }} {{ '%5s' | format(copy) }} {{ copy | string | urlencode }} {{ copy | comment }}",
        "{{ db[copy | string] | default('x') }} {{ copy | string | list }} {{ (copy | string).split('3') }} {{ [copy] | max }}",
        "{{ other_password | default('@') }} {{ a_password | d('@', true) }} {% set token = '@' %}{{ token }} {{ kept }}",
        "password = @\nrequirepass @\n<secret>@</secret>\n{\"apiKey\": \"@\"}",
        "-----BEGIN PRIVATE KEY-----\n@\n-----END PRIVATE KEY-----",
    ] {
        assert_masked(template, |secret| {
            let data = "db: {password: @}\ncopy: '{{ db.password }}'\n--- roles/app/vars/main/secrets.yml\nkept: @";
            in_role(&data.replace('@', secret), &template.replace('@', secret), &[])
        });
    }
    assert_masked("--set", |secret| in_role("", "{{ api_key }}", &["--set", &format!("api_key={secret}")]));
    assert_masked("a file of passwords", |secret| {
        let project = role("");
        project.write(TASKS, "- template: {src: app.yml.j2, dest: /root/.pgpass}\n");
        project.write(TEMPLATE, format!("*:*:*:app:{secret}\n"));
        project.run(&["preview", TEMPLATE])
    });
}

#[test]
fn what_puppet_calls_sensitive_is_not_printed() {
    assert_masked("puppet", |secret| {
        let files = "--- m/manifests/init.pp\nclass m { $a = Sensitive('@')\n$b = Sensitive({'c' => '@'})\n\
            file { '/a': content => epp('m/a.epp', {'a' => $a, 'b' => $b}) } }\n\
            --- m/templates/a.epp\n<%= $a %> <%= $a.unwrap %> <%= $b %> <%= $b.unwrap['c'] %>\n";
        Project::new(&files.replace('@', secret)).run(&["preview", "m/templates/a.epp"])
    });
}
