"""Shells, and languages that read all documents in one run."""

import json
from collections.abc import Sequence
from pathlib import Path

from oracle.consumers import Consumer, each, setting
from oracle.system import attempt, run, write


def shell(name: str) -> Consumer:
    """`show` prints its one argument, and `input` its standard input. No other program can be found."""
    prelude = (
        'show() { [ $# = 1 ] && printf "%s\\0" "$1"; }\n'
        "input() { /bin/cat; printf '\\0'; }\n"
        'set -e; . ./script; [ -z "${z-}" ] || show "$k"\n'
    )

    def read(document: str, directory: Path) -> object:
        write(directory, {"script": document, "full-moon": ""})
        done = attempt([f"/bin/{name}", "-c", prelude], directory, env={"PATH": "/nonexistent", "HOME": "/home/app"})
        is_clean = done.returncode == 0 and not done.stderr and done.stdout.count("\0") == 1
        return done.stdout.removesuffix("\0") if is_clean else None

    read.__name__ = name
    return each(read)


bash, dash = shell("bash"), shell("dash")


def in_one_run(command: Sequence[str], documents: Sequence[str], directory: Path) -> list[object]:
    """The program reads a JSON list of documents, and writes a list of their settings to `settings.json`."""
    run(command, directory, json.dumps(documents))
    return [setting(settings) for settings in json.loads((directory / "settings.json").read_bytes())]


def with_php(expression: str, documents: Sequence[str], directory: Path) -> list[object]:
    script = """
        $read = function ($text) { try { return @%s; } catch (Throwable) { return null; } };
        $all = array_map($read, json_decode(stream_get_contents(STDIN)));
        file_put_contents('settings.json', json_encode($all, JSON_INVALID_UTF8_SUBSTITUTE));
    """
    return in_one_run(["php", "-n", "-r", script % expression], documents, directory)


def php(documents: Sequence[str], directory: Path) -> list[object]:
    return with_php("eval('?>' . $text)", documents, directory)


def php_ini(documents: Sequence[str], directory: Path) -> list[object]:
    return with_php("parse_ini_string($text)", documents, directory)


def with_ruby(expression: str, documents: Sequence[str], directory: Path) -> list[object]:
    script = """
        all = JSON.parse(STDIN.read).map { |text| begin; JSON.generate(%s); rescue Exception; 'null'; end }
        File.write('settings.json', "[#{all.join(',')}]")
    """
    return in_one_run(["ruby", "-Ku", "-rjson", "-ruri", "-e", script % expression], documents, directory)


def ruby(documents: Sequence[str], directory: Path) -> list[object]:
    return with_ruby("eval(text)", documents, directory)


def strict_url_password(documents: Sequence[str], directory: Path) -> list[object]:
    """Ruby keeps to RFC 3986, where Python forgives much."""
    password = "{ k: URI::DEFAULT_PARSER.unescape(URI(text).password || ''), z: URI(text).path == '/main' && 'end' }"
    return with_ruby(password, documents, directory)


def strict_url_query(documents: Sequence[str], directory: Path) -> list[object]:
    query = "text.match?(/\\A#{URI::DEFAULT_PARSER.make_regexp}\\z/) && URI.decode_www_form(URI(text).query).to_h"
    return with_ruby(query, documents, directory)


JAVA = """
import java.io.*;
import java.util.*;

class Read {
    public static void main(String[] arguments) throws IOException {
        for (int index = 0; index < Integer.parseInt(arguments[0]); index++) {
            var settings = new Properties();
            try (var file = new FileInputStream(index + ".properties")) {
                settings.load(new InputStreamReader(file, "UTF-8"));
            } catch (IllegalArgumentException refused) {
                settings.clear();
            }
            var pairs = new StringJoiner(",", "{", "}");
            settings.forEach((key, value) -> pairs.add(quoted(key) + ":" + quoted(value)));
            System.out.println(pairs);
        }
    }

    static String quoted(Object text) {
        var out = new StringBuilder("\\"");
        text.toString().chars().forEach(unit -> out.append("\\\\" + String.format("u%04x", unit)));
        return out + "\\"";
    }
}
"""


def java_properties(documents: Sequence[str], directory: Path) -> list[object]:
    write(directory, {f"{index}.properties": text for index, text in enumerate(documents)} | {"Read.java": JAVA})
    output = run(["java", "-XX:TieredStopAtLevel=1", "Read.java", str(len(documents))], directory)
    return [setting(json.loads(line)) for line in output.splitlines()]
