//! Go's literals. `None` means that Go refuses one.

use smol_str::SmolStr;

use crate::ast::ExprKind;

/// `token` has its quotes.
pub(super) fn string(token: &str) -> Option<SmolStr> {
    let (quote, inside) = (token.chars().next()?, &token[1..token.len() - 1]);
    if quote == '`' {
        return Some(inside.replace('\r', "").into());
    }
    if !inside.contains('\\') {
        return Some(inside.into());
    }
    let mut bytes = Vec::with_capacity(inside.len());
    let mut rest = inside;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let code = |digits: std::ops::Range<usize>, radix| u32::from_str_radix(escape.get(digits)?, radix).ok();
        let length = match escape.chars().next()? {
            sign @ ('x' | '0'..='7') => {
                bytes.push(u8::try_from(if sign == 'x' { code(1..3, 16) } else { code(0..3, 8) }?).ok()?);
                3
            }
            sign @ ('u' | 'U') => {
                let length = if sign == 'u' { 5 } else { 9 };
                bytes.extend(char::from_u32(code(1..length, 16)?)?.encode_utf8(&mut [0; 4]).bytes());
                length
            }
            sign => {
                bytes.push(if sign == quote {
                    sign as u8
                } else {
                    b"\x07\x08\x0c\n\r\t\x0b\\"["abfnrtv\\".find(sign)?]
                });
                1
            }
        };
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Some(String::from_utf8_lossy(&bytes).into())
}

pub(super) fn character(token: &str) -> Option<ExprKind> {
    let only: char = string(token)?.parse().ok()?;
    Some(ExprKind::Int { value: u32::from(only).into(), octal: false })
}

pub(super) fn number(token: &str) -> Option<ExprKind> {
    let digits = token.trim_start_matches(['-', '+']).replace('_', "").to_ascii_lowercase();
    let sign = if token.starts_with('-') { -1 } else { 1 };
    let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
    let (radix, whole) = match digits.split_at_checked(2) {
        _ if digits.ends_with('i') => return Some(ExprKind::Opaque(Vec::new())),
        Some(("0x", rest)) if rest.contains('p') => return Some(ExprKind::Opaque(Vec::new())),
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        Some(_) if is_whole && digits.starts_with('0') => (8, digits.as_str()),
        _ if is_whole => (10, digits.as_str()),
        _ => return digits.parse().ok().map(|value: f64| ExprKind::Float(value * f64::from(sign))),
    };
    let value = i128::from(u64::from_str_radix(whole, radix).ok()?) * i128::from(sign);
    Some(i64::try_from(value).map_or(ExprKind::Float(value as f64), |value| ExprKind::Int { value, octal: radix == 8 }))
}
