//! The modules of the standard library.

use std::rc::Rc;

use renderlint_parser::yaml::Schema;

use super::{argument, objects, plain};
use crate::engine::{Row, function, method};
use crate::escape::{Escape, JsonStyle};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::{Sequence, commands, data, lists, logic, outside, paths, text};
use crate::value::{Alphabet, Kind, Read, Reads, Shape, Source, Standing, Value};

/// What the escape of a whole URL leaves as it is.
const RESERVED: &str = "!$&'()*+,/:;=?@[]";

pub(super) fn rows() -> Vec<Row> {
    vec![
        function("JSON.generate JSON.dump JSON.pretty_generate").runs(json),
        function("JSON.parse JSON.load").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Yaml12)),
        function("YAML.dump Psych.dump").runs(objects::to_yaml),
        function("YAML.load YAML.safe_load").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Yaml11)),
        function("Shellwords.escape Shellwords.shellescape").escapes(Escape::ShellBackslash),
        function("ERB::Util.html_escape ERB::Util.h CGI.escapeHTML CGI.escape_html html_escape h")
            .escapes(Escape::Xml { quotes: true }),
        function("Erubis::XmlHelper.escape_xml").runs(|_, call| {
            let text = call.escaped(Escape::Xml { quotes: false });
            text.escaped(Escape::replace("\"", "&quot;"), call.spot, call.spot)
        }),
        function("ERB::Util.url_encode ERB::Util.u CGI.escapeURIComponent url_encode").escapes(Escape::URL),
        function("CGI.escape").escapes(Escape::Url { keeps: "", space_as_plus: true }),
        function("URI.encode_www_form_component").escapes(Escape::Url { keeps: "*", space_as_plus: true }),
        function("URI.escape URI.encode URI::DEFAULT_PARSER.escape").runs(|_, call| match plain(call, 1) {
            Some(_) => call.derived(Kind::Text),
            None => call.escaped(Escape::Url { keeps: RESERVED, space_as_plus: false }),
        }),
        function("Base64.decode64 Base64.strict_decode64 Base64.urlsafe_decode64").runs(text::decoded),
        function("File.join").runs(|interpreter, call| {
            let parts = Sequence::of(interpreter, call, &Value::list(call.arguments.clone(), None));
            lists::joined(&parts, Some(&Value::str("/")), call)
        }),
        function("File.basename").runs(|interpreter, call| match plain(call, 1) {
            Some(_) => paths::on_any_machine(call.derived(Kind::Text)),
            None => paths::basename(interpreter, call),
        }),
        function("File.dirname").runs(paths::dirname),
        function("File.expand_path Pathname.new Pathname").runs(|_, call| call.subject().weakened(Standing::Data)),
        function("File.read IO.read File.binread").runs(|_, call| contents(call, Alphabet::FILE)),
        function("Time.new").runs(|_, call| read_unless_given(call, Source::Clock)),
        method("year").runs(|_, call| yearly(call.derived(Kind::Number))),
        function("Random.new").runs(|_, call| read_unless_given(call, Source::Random)),
        function("ENV.[] ENV.fetch").runs(environment),
        function("%x IO.popen Open3.capture2 Open3.capture2e Open3.capture3")
            .runs(|_, call| command_output(call).reading(commands::read(call, &call.subject()))),
        function(
            "Resolv.getaddress Resolv.getname IPSocket.getaddress Resolv.getaddresses Socket.getaddrinfo \
             Socket.gethostbyname Addrinfo.ip Addrinfo.getaddrinfo Resolv::DNS.new Resolv::DNS.open \
             Net::HTTP.get Net::HTTP.get_response URI.open",
        )
        .runs(live),
        function("Dir.glob Dir.[]").runs(glob),
    ]
}

fn json(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let ascii = matches!(argument(call, 1).field("ascii_only").shape(), Shape::Bool(true));
    let style = JsonStyle { ascii, also: "", pretty: call.name.ends_with("pretty_generate") };
    data::serialised(call, Escape::Json(style), false)
}

/// What changes once a year, as in a copyright line, is mostly meant to.
fn yearly(value: Value) -> Value {
    let mut reads = Reads::default();
    for read in value.facts().reads.iter() {
        reads.add(Rc::new(Read { expected: read.expected || read.source == Source::Clock, ..Read::clone(read) }));
    }
    value.with(|facts| facts.reads = reads.clone())
}

fn live(_: &mut Interpreter<'_>, call: &Call) -> Value {
    Value::unknown(Kind::Any).reading(Read::new(Source::Live, &call.name, call.spot))
}

pub(crate) fn command_output(call: &Call) -> Value {
    contents(call, Alphabet::Unknown)
}

fn contents(call: &Call, alphabet: Alphabet) -> Value {
    Value::spelled_with(alphabet).weakened(Standing::Data).defined_at(call.spot.at)
}

/// A time or a generator, which its arguments would settle.
fn read_unless_given(call: &Call, source: Source) -> Value {
    let value = call.derived(Kind::Any);
    if call.arguments.is_empty() { value.reading(Read::new(source, &call.name, call.spot)) } else { value }
}

fn environment(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let value = interpreter.index(&Value::unknown(Kind::Map), &call.subject(), call.spot);
    let value = plain(call, 1).map_or_else(|| value.clone(), |fallback| logic::defined_or(&value, fallback));
    value.reading(outside::environment_read("ENV", &call.subject(), call.spot))
}

fn listing() -> Value {
    Value::list_of(Value::unknown(Kind::Text)).weakened(Standing::Data)
}

/// It sorts since Ruby 3.0, unless it is told not to.
fn glob(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let is_unsorted = call.after(1).iter().any(|options| matches!(options.field("sort").shape(), Shape::Bool(false)));
    if is_unsorted { listing().reading(Read::new(Source::DirectoryOrder, &call.name, call.spot)) } else { listing() }
}
