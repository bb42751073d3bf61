//! Data bags. A plain item is declared data, and an encrypted one is secret but for what names its owner.

use super::run::Run;
use crate::evidence::{Evidence, names};
use crate::interpreter::Call;
use crate::value::{Kind, Secret, Shape, Standing, Value};

pub(super) fn secret_item(call: &Call, why: Evidence) -> Value {
    let at = call.spot.at;
    Value::data(Kind::Map).defined_at(at).secret(&Secret::new(why, Some(at)))
}

fn is_encrypted(item: &Value) -> bool {
    let is_box = |value: &Value| !matches!(value.field("encrypted_data").shape(), Shape::Undefined);
    item.items().known.iter().any(|(_, value)| value.kind() == Kind::Map && is_box(value))
}

impl Run<'_> {
    /// `data_bag_item(bag, item, secret)`.
    pub fn data_bag_item(&self, call: &Call) -> Value {
        let [bag, item] = [0, 1].map(|position| call.text(position, "", "").unwrap_or_default());
        let files = self.repository.data(self.unit, &format!("{bag}/{item}")).iter();
        let known: Vec<_> = files.filter_map(|file| self.json(*file)).collect();
        if call.given(2, "").is_some() || known.iter().any(is_encrypted) {
            return secret_item(call, Evidence::EncryptedItem);
        }
        match known.is_empty() {
            false => Value::one_of(known).weakened(Standing::Data),
            true if names::is_secret(&item) || names::is_secret(&bag) => secret_item(call, Evidence::ItemName),
            true => Value::data(Kind::Map).defined_at(call.spot.at),
        }
    }
}
