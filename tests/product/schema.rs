//! `schema/` is what the Rust types say. The types of the page and of Python are generated from it.

use std::path::Path;

use lucksmith::Request;
use lucksmith::reply::Reply;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

fn assert_current<T: JsonSchema>(name: &str, settings: SchemaSettings) {
    let schema = settings.into_generator().into_root_schema_for::<T>();
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema").join(name);
    if std::env::var("SCHEMA").is_ok_and(|mode| mode == "overwrite") {
        std::fs::write(&path, &text).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(committed == text, "schema/{name} is out of date: run this test with SCHEMA=overwrite");
}

#[test]
fn that_of_requests_is_current() {
    assert_current::<Request>("request.json", SchemaSettings::draft07().for_deserialize());
}

#[test]
fn that_of_replies_is_current() {
    assert_current::<Reply>("reply.json", SchemaSettings::draft07().for_serialize());
}
