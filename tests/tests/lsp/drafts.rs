//! Half-typed text takes no other finding away.

use renderlint_tests::Project;

use crate::client::Client;
use crate::*;

#[test]
fn a_templates_findings_stay_at_each_keystroke_in_the_file_that_renders_it() {
    let role = ROLE.replace("0600", "0644");
    let manifest = "--- m/manifests/init.pp\nclass m ($password) {\n  file { '/a.yml': content => template('m/a.erb'), mode => '0644' }\n}\n\
                    --- m/templates/a.erb\na: <%= @password %>\n";
    let recipe = "--- metadata.rb\nname 'a'\n--- recipes/default.rb\n\
                  template '/a.yml' do\n  source 'a.erb'\n  mode '0644'\n  variables(password: node['password'])\nend\n\
                  --- templates/a.erb\na: <%= @password %>\n";
    let module = "--- main.tf\nvariable \"password\" {}\nresource \"local_file\" \"a\" {\n  filename = \"a.yml\"\n  \
                  content = templatefile(\"a.tftpl\", { password = var.password })\n}\n--- a.tftpl\na: ${password}\n";
    let table = [
        (
            &*role,
            TASKS,
            TEMPLATE,
            "- name",
            "- name: \"New: one\"\n  file:\n    path: '{{ region }}'\n    state: absent",
        ),
        (manifest, "m/manifests/init.pp", "m/templates/a.erb", "  file", "  package { 'a': ensure => present }"),
        (recipe, "recipes/default.rb", "templates/a.erb", "template", "package 'a' do\n  action :install\nend"),
        (module, "main.tf", "a.tftpl", "resource", "locals {\n  a = \"b\"\n}"),
    ];
    for (files, file, template, before, typed) in table {
        let project = Project::new(files);
        let mut client = Client::start(&project);
        client.open(file);
        let (faults, mut at) = (client.faults(template), client.text(file).find(before).unwrap());
        assert_ne!(faults, NONE, "{template}");
        client.edit(file, &[(at..at, "\n")]);
        for character in typed.chars() {
            client.edit(file, &[(at..at, &character.to_string())]);
            at += 1;
            assert_eq!(client.faults(template), faults, "{}", client.text(file));
        }
    }
}

#[test]
fn a_broken_file_is_reported_and_counts_once_it_is_saved() {
    let project = Project::new(&ROLE.replace("0600", "0644"));
    let mut client = Client::start(&project);
    client.open(TASKS);
    client.settle();
    client.replace(TASKS, "- name", "- a: [\n\n- name");
    assert!(client.faults(TASKS).iter().any(|fault| fault.ends_with("unreadable-file")), "{:?}", client.diagnostics);
    let related = client.diagnostic(TEMPLATE, "secret-world-readable")["relatedInformation"].take();
    let places = Vec::from_iter(related.as_array().unwrap().iter().map(|it| client.place(&it["location"])));
    assert!(places.contains(&format!("{TASKS}:7")), "the mode has moved down: {places:?}");
    project.write(TASKS, client.text(TASKS));
    // Nothing renders the template now, so its format is a guess.
    client.await_faults(TEMPLATE, &[]);
    assert_eq!(client.diagnostic(TEMPLATE, "unescaped-value")["severity"], 3);
}

#[test]
fn an_unclosed_tag_of_erb_is_one_error() {
    let files = "--- m/manifests/init.pp\nclass m ($password) { file { '/a.yml': content => template('m/a.erb'), mode => '0600' } }\n\
                 --- m/templates/a.erb\nport: <%= @po\nb: <%= @password %>\n";
    let project = Project::new(files);
    let mut client = Client::start(&project);
    assert_eq!(client.faults("m/templates/a.erb"), ["1 syntax-error", "2 unescaped-value"]);
    assert_eq!(client.diagnostic("m/templates/a.erb", "syntax-error")["message"], "this tag is not closed");
}

#[test]
fn another_tools_tags_are_no_syntax_errors() {
    let table = [
        ("stack.yaml", "Password: '{{resolve:secretsmanager:db:SecretString:password}}'\nA: '{{resolve:ssm:a}}'\n"),
        ("page.tpl", "{if $a}{$b|escape}{/if}\n<script>var c = {{$c|json_encode}}; f({{ a: 1 }})</script>\n"),
        ("other.tpl", "<p>{{$user->name|escape:'html'}}</p>\n{{if $a}}b{{/if}}\n"),
    ];
    for (file, text) in table {
        let project = Project::new(&format!("--- .git/HEAD\n--- {file}\n{text}"));
        let mut client = Client::start(&project);
        client.open(file);
        assert_eq!(client.faults(file), NONE, "{file}");
    }
}
