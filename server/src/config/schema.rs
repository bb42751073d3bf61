//! `renderlint schema`: the JSON Schema of `renderlint.toml`, with this release's rules, formats and hosts.

use schemars::generate::SchemaSettings;
use serde_json::Value;

pub fn schema() -> Value {
    // Taplo reads draft 7.
    SchemaSettings::draft07().into_generator().into_root_schema_for::<super::file::File>().to_value()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_has_the_keys_that_the_reader_takes() {
        let schema = super::schema();
        let table = [
            ("", ""),
            ("[secrets]", "/definitions/Secrets"),
            ("[[template-modules]]", "/definitions/TemplateModule"),
            ("[[environments]]", "/definitions/Environment"),
            ("[[overrides]]", "/definitions/Override"),
        ];
        for (header, pointer) in table {
            let keys = schema.pointer(pointer).unwrap()["properties"].as_object().unwrap().keys();
            let keys = keys.map(String::as_str).collect::<Vec<_>>().join(", ");
            let error = crate::config::file::parse(&format!("{header}\nzzz = 1")).err().unwrap();
            assert!(error.ends_with(&format!("The choices are {keys}.")), "{error}");
        }
    }
}
