//! What each YAML reader makes of a plain scalar.

use logos::Logos;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Typed {
    Null,
    Bool(bool),
    /// `octal` is true when the digits were read in base eight. A number too large for `value` is a `Float`.
    Int {
        value: i64,
        octal: bool,
    },
    Float(f64),
    Date,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schema {
    /// PyYAML.
    Yaml11,
    /// As PyYAML, but `0644` is 644.
    Salt,
    /// The core schema.
    Yaml12,
    /// go-yaml as Helm reads values: `y` and `n` are booleans too, `1e3` is a float, and `22:22` and dates are text.
    Go,
}

pub fn resolve(plain: &str, schema: Schema) -> Typed {
    let old_booleans = schema != Schema::Yaml12;
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Typed::Null,
        "true" | "True" | "TRUE" => Typed::Bool(true),
        "false" | "False" | "FALSE" => Typed::Bool(false),
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" if old_booleans => Typed::Bool(true),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" if old_booleans => Typed::Bool(false),
        "y" | "Y" if schema == Schema::Go => Typed::Bool(true),
        "n" | "N" if schema == Schema::Go => Typed::Bool(false),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Typed::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Typed::Float(f64::NEG_INFINITY),
        ".nan" | ".NaN" | ".NAN" => Typed::Float(f64::NAN),
        _ if !plain.starts_with(|first| matches!(first, '0'..='9' | '-' | '+' | '.')) => Typed::Text,
        _ => match schema {
            Schema::Yaml11 => python_number(plain, 8),
            Schema::Salt => python_number(plain, 10),
            Schema::Yaml12 => core_number(plain),
            Schema::Go => go_number(&plain.replace('_', "").to_ascii_lowercase()),
        }
        .unwrap_or(Typed::Text),
    }
}

#[derive(Logos)]
enum PythonForm {
    #[regex("[-+]?(0b[01_]+|0x[0-9a-fA-F_]+)")]
    Prefixed,
    #[regex("[-+]?0[0-7_]+")]
    LeadingZero,
    #[regex("[-+]?(0|[1-9][0-9_]*)")]
    Decimal,
    #[regex(r"([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?")]
    Float,
    #[regex("[-+]?[1-9][0-9_]*(:[0-5]?[0-9])+")]
    #[regex(r"[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*")]
    Sexagesimal,
    #[regex("[0-9]{4}-[0-9]{2}-[0-9]{2}")]
    #[regex(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt]|[ \t]+)[0-9]{1,2}:[0-9]{2}:[0-9]{2}(\.[0-9]*)?([ \t]*(Z|[-+][0-9]{1,2}(:[0-9]{2})?))?")]
    Date,
}

fn python_number(plain: &str, leading_zero_radix: u32) -> Option<Typed> {
    let mut lexer = PythonForm::lexer(plain);
    let form = lexer.next()?.ok().filter(|_| lexer.remainder().is_empty())?;
    let bare = plain.replace('_', "");
    let (sign, digits) = split_sign(&bare);
    match form {
        PythonForm::Prefixed => prefixed(sign, digits),
        PythonForm::LeadingZero => integer(sign, digits, leading_zero_radix),
        PythonForm::Decimal => integer(sign, digits, 10),
        PythonForm::Float => float(&bare),
        PythonForm::Sexagesimal => {
            let sum = digits.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?;
            let value = f64::from(sign) * sum;
            Some(if digits.contains('.') {
                Typed::Float(value)
            } else {
                Typed::Int { value: value as i64, octal: false }
            })
        }
        PythonForm::Date => Some(Typed::Date),
    }
}

fn core_number(plain: &str) -> Option<Typed> {
    if plain.starts_with("0o") || plain.starts_with("0x") {
        return prefixed(1, plain);
    }
    let (sign, digits) = split_sign(plain);
    integer(sign, digits, 10).or_else(|| float(plain))
}

fn go_number(bare: &str) -> Option<Typed> {
    let (sign, digits) = split_sign(bare);
    let radix = if digits.len() > 1 && digits.starts_with('0') { 8 } else { 10 };
    prefixed(sign, digits).or_else(|| integer(sign, digits, radix)).or_else(|| float(bare))
}

fn split_sign(text: &str) -> (i8, &str) {
    (if text.starts_with('-') { -1 } else { 1 }, text.strip_prefix(['-', '+']).unwrap_or(text))
}

fn prefixed(sign: i8, text: &str) -> Option<Typed> {
    match text.split_at_checked(2)? {
        ("0b", digits) => integer(sign, digits, 2),
        ("0o", digits) => integer(sign, digits, 8),
        ("0x", digits) => integer(sign, digits, 16),
        _ => None,
    }
}

fn integer(sign: i8, digits: &str, radix: u32) -> Option<Typed> {
    if digits.is_empty() {
        return None;
    }
    let rough =
        digits.chars().try_fold(0.0, |sum, digit| Some(sum * f64::from(radix) + f64::from(digit.to_digit(radix)?)))?;
    let exact = i128::from_str_radix(digits, radix).ok().and_then(|size| i64::try_from(size * i128::from(sign)).ok());
    Some(exact.map_or(Typed::Float(rough * f64::from(sign)), |value| Typed::Int { value, octal: radix == 8 }))
}

fn float(text: &str) -> Option<Typed> {
    // Rust reads `-inf` and `+nan` too.
    text.parse().ok().filter(|_| text.bytes().any(|byte| byte.is_ascii_digit())).map(Typed::Float)
}
