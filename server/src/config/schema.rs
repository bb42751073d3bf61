//! `renderlint schema`: the JSON Schema of `renderlint.toml`, with this release's rules, formats and hosts.

use renderlint_analysis::{ESCAPE_NAMES, Level, format_ids, host_ids};
use serde_json::{Value, json};

use super::file::{LEVELS, selector_names};

fn table(description: &str, required: &[&str], properties: Value) -> Value {
    json!({
        "description": description, "type": "object", "additionalProperties": false,
        "required": required, "properties": properties,
    })
}

pub fn schema() -> Value {
    let text = |description: &str| json!({"description": description, "type": "string"});
    let list = |description: &str, items: &Value| json!({"description": description, "type": "array", "items": items});
    let (selector, pattern) =
        (json!({"$ref": "#/definitions/selector"}), json!({"type": "string", "pattern": "^[^!]"}));
    let select = list("Report only these rules and families.", &selector);
    let ignore = list("Do not report these rules and families.", &selector);
    let levels = json!({
        "description": "The level of each finding of a rule or family.", "type": "object",
        "propertyNames": selector, "additionalProperties": {"enum": LEVELS.map(Level::name)},
    });
    let secrets = json!({
        "names": list("Patterns of further names that hold secrets.", &pattern),
        "public-names": list("Patterns of names that hold no secret.", &pattern),
        "punctuation": text("Every character besides letters and digits that generated secrets can hold."),
    });
    let module = json!({
        "name": text("The module's name."),
        "source": text("The argument that names the template."),
        "destination": text("The argument that names the file to write."),
        "mode": text("The argument that sets the mode. `mode` if left out."),
    });
    let overrides = json!({
        "paths": list("Patterns of the files that this applies to.", &pattern),
        "select": select, "ignore": ignore, "levels": levels,
        "format": {"description": "The format that these templates write.", "enum": format_ids()},
        "host": {"description": "The tool that renders these templates, where no project does.", "enum": host_ids()},
    });
    let properties = json!({
        "select": select, "ignore": ignore, "levels": levels,
        "strict": {"description": "Report every value that is not proven safe.", "type": "boolean"},
        "exclude": list("Patterns of files and directories that are not read.", &pattern),
        "templates": list("Patterns of further files to check as templates.", &pattern),
        "safe-variables": list("Patterns of variables that need no escaping.", &pattern),
        "private-directories": list("Directories on the target that others cannot enter.", &json!({"type": "string"})),
        "secrets": table("What is a secret, and what one can hold.", &[], secrets),
        "functions": {
            "description": "What the project's own filters and functions escape for.", "type": "object",
            "additionalProperties": {"enum": ESCAPE_NAMES},
        },
        "template-modules": list(
            "The project's own modules that render templates.",
            &table("One module.", &["name", "source", "destination"], module),
        ),
        "overrides": list("Settings for some files. A later one wins.", &table("One override.", &["paths"], overrides)),
    });
    let mut schema = table("The configuration of renderlint.", &[], properties);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(super::FILE_NAME);
    schema["definitions"] = json!({"selector": {"enum": selector_names()}});
    schema
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_has_the_keys_that_the_reader_takes() {
        let schema = super::schema();
        let table = [
            ("", ""),
            ("[secrets]", "/properties/secrets"),
            ("[[template-modules]]", "/properties/template-modules/items"),
            ("[[overrides]]", "/properties/overrides/items"),
        ];
        for (header, pointer) in table {
            let keys = schema.pointer(pointer).unwrap()["properties"].as_object().unwrap().keys();
            let keys = keys.map(String::as_str).collect::<Vec<_>>().join(", ");
            let error = crate::config::file::parse(&format!("{header}\nzzz = 1")).err().unwrap();
            assert!(error.ends_with(&format!("The choices are {keys}.")), "{error}");
        }
    }
}
