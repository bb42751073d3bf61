//! Values, completion, references and the preview, in each host.

use renderlint_tests::Project;
use serde_json::json;

use crate::client::Client;

/// Each template writes `port`, which is 8080, on its lines 1 and 2, and a planted password on line 3.
struct Host {
    files: &'static str,
    template: &'static str,
    /// The file of the definition, and the text that starts there.
    definition: (&'static str, &'static str),
    lens: &'static str,
    /// Each half-typed tag, with a completion that it must give.
    completions: &'static [(&'static str, &'static str)],
}

const HOSTS: &[Host] = &[
    Host {
        files: "--- roles/app/defaults/main.yml\n# The one to listen on\nport: 8080\ndb: {password: planted, host: h}\n\
                --- roles/app/tasks/main.yml\n- template: {src: a.j2, dest: /etc/a.yml, mode: '0600'}\n\
                --- roles/app/templates/part.j2\n--- roles/app/templates/a.j2\n\
                a: {{ port }}\n{% if port %}b: 1{% endif %} \nc: {{ db.password | to_json }}\n#END\n",
        template: "roles/app/templates/a.j2",
        definition: ("roles/app/defaults/main.yml", "port:"),
        lens: "written to /etc/a.yml with mode 0600, as yaml",
        completions: &[
            ("{{ po‸", "port"),
            ("{{ db.‸ }}", "host"),
            ("{% if db['h‸", "host"),
            ("{% for it in [db] %}{{ it.ho‸ }}{% endfor %}", "host"),
            ("{{ port | to_nice_j‸ }}", "to_nice_json"),
            ("{% if port is defi‸ %}", "defined"),
            ("{% include 'pa‸", "part.j2"),
        ],
    },
    Host {
        files: "--- pillar/top.sls\nbase: {'*': [app]}\n--- pillar/app.sls\nport: 8080\ndb: {password: planted, host: h}\n\
                --- salt/app/init.sls\n/etc/a.yml:\n  file.managed:\n    - source: salt://app/a.jinja\n    - template: jinja\n\
                --- salt/app/map.jinja\n--- salt/app/a.jinja\n\
                a: {{ pillar.port }}\n{% if pillar.port %}b: 1{% endif %}\nc: {{ pillar.db.password | json }}\n#END\n",
        template: "salt/app/a.jinja",
        definition: ("pillar/app.sls", "port:"),
        lens: "written to /etc/a.yml",
        completions: &[
            ("{{ pill‸", "pillar"),
            ("{{ pillar.get('po‸') }}", "port"),
            ("{{ pillar['db'].‸", "host"),
            ("{{ 1 | yaml_e‸", "yaml_encode"),
            ("{% from \"app/m‸", "app/map.jinja"),
        ],
    },
    Host {
        files: "--- Chart.yaml\nname: app\n--- values.yaml\nport: 8080\ndb: {password: planted, host: h}\n\
                --- templates/_h.tpl\n{{ define \"app.name\" }}a{{ end }}\n--- templates/a.yaml\n\
                a: {{ .Values.port }}\n{{ if .Values.port }}b: 1{{ end }}\nc: {{ .Values.db.password | quote }}\n#END\n",
        template: "templates/a.yaml",
        definition: ("values.yaml", "port:"),
        lens: "written to the cluster, as kubernetes",
        completions: &[
            ("{{ .‸", "Values"),
            ("{{ .Values.‸ }}", "port"),
            ("{{- if $.Values.db.h‸", "host"),
            ("{{ with .Values.db }}{{ .‸ }}{{ end }}", "host"),
            ("{{ $own := 1 }}{{ $o‸", "$own"),
            ("{{ .Release.Names‸ }}", "Namespace"),
            ("{{ .Values.db | toY‸", "toYaml"),
            ("{{ include \"app.‸\" . }}", "app.name"),
        ],
    },
    Host {
        files: "--- helmfile.yaml\nenvironments: {default: {values: [env.yaml]}}\n---\n\
                releases: [{name: a, chart: x/y, values: [a.yaml.gotmpl]}]\n\
                --- env.yaml\nport: 8080\ndb: {password: planted, host: h}\n--- a.yaml.gotmpl\n\
                a: {{ .Values.port }}\n{{ if .Values.port }}b: 1{{ end }}\nc: {{ .Values.db.password | quote }}\n#END\n",
        template: "a.yaml.gotmpl",
        definition: ("env.yaml", "port:"),
        lens: "helmfile's releases",
        completions: &[("{{ .Values.db.‸", "host"), ("{{ requiredE‸", "requiredEnv")],
    },
    Host {
        files: "--- app/manifests/init.pp\nclass app (\n  $port = 8080,\n  $db = {'password' => 'planted', 'host' => 'h'},\n) {\n\
                file { '/etc/a.yml': content => template('app/a.erb'), mode => '0600' }\n}\n--- app/templates/a.erb\n\
                a: <%= @port %>\n<% if @port %>b: 1<% end %>\nc: <%= @db['password'].to_json %>\n#END\n",
        template: "app/templates/a.erb",
        definition: ("app/manifests/init.pp", "port ="),
        lens: "written to /etc/a.yml with mode 0600, as yaml",
        completions: &[("<%= @po‸", "@port"), ("<% if @db['‸'] %>", "host"), ("<%= @port.to_j‸ %>", "to_json")],
    },
    Host {
        files: "--- app/manifests/init.pp\nclass app (\n  $port = 8080,\n  $db = {'password' => 'planted', 'host' => 'h'},\n) {\n\
                file { '/etc/a.yml': content => epp('app/a.epp', {'own' => $db}), mode => '0600' }\n}\n--- app/templates/a.epp\n\
                a: <%= $app::port %>\n<% if $app::port { %>b: 1<% } %>\nc: <%= $own['password'] %>\n#END\n",
        template: "app/templates/a.epp",
        definition: ("app/manifests/init.pp", "port ="),
        lens: "written to /etc/a.yml with mode 0600, as yaml",
        completions: &[("<%= $o‸", "$own"), ("<%= $own['h‸", "host"), ("<%= epp('app/‸", "app/a.epp")],
    },
    Host {
        files: "--- metadata.rb\nname 'app'\n--- attributes/default.rb\ndefault['port'] = 8080\n\
                default['db'] = {'password' => 'planted', 'host' => 'h'}\n--- recipes/default.rb\n\
                template '/etc/a.yml' do\n  source 'a.erb'\n  mode '0600'\n  variables(own: 1)\nend\n--- templates/a.erb\n\
                a: <%= node['port'] %>\n<% if node['port'] %>b: 1<% end %>\nc: <%= node['db']['password'].to_json %>\n#END\n",
        template: "templates/a.erb",
        definition: ("attributes/default.rb", "port'"),
        lens: "written to /etc/a.yml with mode 0600, as yaml",
        completions: &[
            ("<%= @‸", "@own"),
            ("<%= node['‸", "port"),
            ("<%= node['db']['h‸'] %>", "host"),
            ("<%= render 'a‸", "a.erb"),
        ],
    },
    Host {
        files: "--- main.tf\nresource \"local_file\" \"a\" {\n  filename = \"/etc/a.yml\"\n  content = templatefile(\"a.tftpl\", {\n\
                port = 8080\n    db = { password = \"planted\", host = \"h\" }\n  })\n}\n--- a.tftpl\n\
                a: ${port}\n%{ if port > 0 }b: 1%{ endif }\nc: ${jsonencode(db.password)}\n#END\n",
        template: "a.tftpl",
        definition: ("main.tf", "port ="),
        lens: "written to /etc/a.yml",
        completions: &[("${po‸", "port"), ("%{ if db.‸ }", "host"), ("${jsone‸}", "jsonencode")],
    },
    Host {
        files: "--- .chezmoidata.yaml\nport: 8080\ndb: {password: planted, host: h}\n--- .chezmoitemplates/part\n\
                --- private_dot_a.yml.tmpl\n\
                a: {{ .port }}\n{{ if .port }}b: 1{{ end }}\nc: {{ .db.password | quote }}\n#END\n",
        template: "private_dot_a.yml.tmpl",
        definition: (".chezmoidata.yaml", "port:"),
        lens: "written to ~/.a.yml with mode 0600, as yaml",
        completions: &[("{{ .po‸", "port"), ("{{ .chezmoi.hostn‸", "hostname"), ("{{ template \"p‸", "part")],
    },
    Host {
        files: "--- metadata.hcl\npack {\n  name = \"app\"\n}\n--- variables.hcl\nvariable \"port\" { default = 8080 }\n\
                variable \"password\" { default = \"planted\" }\n--- templates/a.nomad.tpl\n\
                a = [[ var \"port\" . ]]\n[[ if var \"port\" . ]]b = 1[[ end ]]\nc = [[ var \"password\" . | quote ]]\n#END\n",
        template: "templates/a.nomad.tpl",
        definition: ("variables.hcl", "port\""),
        lens: "Preview: written to",
        completions: &[("[[ var \"po‸", "port"), ("[[ .my.‸ ]]", "port"), ("[[ 1 | quo‸", "quote")],
    },
    Host {
        files: "--- a.yml.ctmpl\n{{ $port := 8080 }}{{ $password := \"planted\" }}\
                a: {{ $port }}\n{{ if $port }}b: 1{{ end }}\nc: {{ $password | toJSON }}\n#END\n",
        template: "a.yml.ctmpl",
        definition: ("a.yml.ctmpl", "port :="),
        lens: "as yaml",
        completions: &[("{{ $po‸", "$port"), ("{{ keyOr‸", "keyOrDefault")],
    },
];

fn for_each_host(test: impl Fn(&mut Client, &Host)) {
    for host in HOSTS {
        let project = Project::new(host.files);
        let mut client = Client::start(&project);
        client.open(host.template);
        test(&mut client, host);
        assert!(!json!(client.log).to_string().contains("planted"), "{}: {:?}", host.template, client.log);
    }
}

/// The text from the last `word` of a line on, which no earlier text equals.
fn from(client: &Client, host: &Host, line: usize, word: &str) -> String {
    let text = client.text(host.template);
    let before: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    text[before + text.lines().nth(line - 1).unwrap().rfind(word).unwrap()..].to_owned()
}

fn line_of(client: &Client, (file, text): (&str, &str)) -> String {
    format!("{file}:{}", client.text(file).split(text).next().unwrap().matches('\n').count() + 1)
}

#[test]
fn a_name_shows_its_value_in_a_tag_and_in_a_condition_but_no_secret() {
    for_each_host(|client, host| {
        let [written, tested] = [1, 2].map(|line| client.hover(host.template, &from(client, host, line, "port")));
        assert!(written.contains("`8080`") && written.contains("lands in"), "{}: {written}", host.template);
        assert!(
            tested.contains("`8080`") && tested.contains(&line_of(client, host.definition)),
            "{}: {tested}",
            host.template
        );
        let secret = client.hover(host.template, &from(client, host, 3, "password"));
        assert!(secret.contains("«secret»"), "{}: {secret}", host.template);
    });
}

#[test]
fn a_name_leads_to_its_definition_once_and_both_lead_to_the_uses() {
    for_each_host(|client, host| {
        let (used, uses) = (from(client, host, 2, "port"), [1, 2].map(|line| format!("{}:{line}", host.template)));
        assert_eq!(client.places("definition", host.template, &used), [line_of(client, host.definition)]);
        assert_eq!(client.places("references", host.template, &used), uses);
        client.open(host.definition.0);
        assert_eq!(client.places("references", host.definition.0, host.definition.1), uses);
    });
}

#[test]
fn a_half_typed_tag_is_completed() {
    for_each_host(|client, host| {
        for (typed, wanted) in host.completions {
            let items = client.complete(host.template, "\n#END", &format!("\n{typed}"));
            let item = items.iter().find(|it| it["label"] == *wanted);
            let item = item.unwrap_or_else(|| panic!("{}: no {wanted} for {typed} in {items:?}", host.template));
            assert!(!wanted.ends_with("port") || item["detail"] == "8080", "{item}");
        }
    });
}

#[test]
fn a_lens_tells_the_destination_and_opens_a_preview_that_follows_the_typing() {
    for_each_host(|client, host| {
        let lens = client.ask("codeLens", host.template, "", json!({}))[0]["command"].take();
        assert!(lens["title"].as_str().is_some_and(|title| title.contains(host.lens)), "{}: {lens}", host.template);
        client.replace(host.template, "#END", "#TYPED");
        let text = client.execute(&lens)["text"].as_str().unwrap().to_owned();
        assert!([" 8080\n", "«secret»", "#TYPED"].iter().all(|it| text.contains(it)), "{}: {text}", host.template);
    });
}
