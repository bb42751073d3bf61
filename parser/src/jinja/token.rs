//! The tokens inside a tag.

use logos::Logos;

/// Declares the tokens that have one spelling, so that the lexer and the error messages share it.
macro_rules! tokens {
    (words { $($word:ident $word_text:literal)* } symbols { $($symbol:ident $symbol_text:literal)* }) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Token {
            $(#[token($word_text)] $word,)*
            #[regex("[a-zA-Z_][a-zA-Z0-9_]*")]
            Name,
            #[regex(r#"'([^'\\]|\\(.|\n))*'|"([^"\\]|\\(.|\n))*""#)]
            String,
            #[regex("0[bB](_?[01])+|0[oO](_?[0-7])+|0[xX](_?[0-9a-fA-F])+|[1-9](_?[0-9])*|0(_?0)*")]
            Int,
            #[regex(r"[0-9](_?[0-9])*((\.[0-9](_?[0-9])*)?[eE][-+]?[0-9](_?[0-9])*|\.[0-9](_?[0-9])*)")]
            Float,
            $(#[token($symbol_text)] $symbol,)*
        }

        impl Token {
            pub(super) const SPELLED: &[(Self, &str)] = &[$((Self::$word, $word_text),)* $((Self::$symbol, $symbol_text),)*];
        }
    };
}

tokens! {
    words {
        And "and" As "as" Context "context" Else "else" If "if" Ignore "ignore" Import "import" In "in" Is "is"
        Missing "missing" Not "not" Or "or" Recursive "recursive" Required "required" Scoped "scoped" With "with"
        Without "without"
    }
    symbols {
        Plus "+" Minus "-" Star "*" Slash "/" SlashSlash "//" Percent "%" StarStar "**" Tilde "~"
        Equal "==" NotEqual "!=" Less "<" LessOrEqual "<=" Greater ">" GreaterOrEqual ">="
        Assign "=" Dot "." Comma "," Colon ":" Pipe "|"
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    }
}

impl Token {
    /// Jinja reserves no word: each can be a name.
    pub(super) fn is_word(self) -> bool {
        self <= Self::Name
    }

    /// For an opening bracket, the one that closes it.
    pub(super) fn closer(self) -> Option<Self> {
        match self {
            Self::OpenParen => Some(Self::CloseParen),
            Self::OpenBracket => Some(Self::CloseBracket),
            Self::OpenBrace => Some(Self::CloseBrace),
            _ => None,
        }
    }

    /// For a message. It never shows a name or literal, which could be a secret.
    pub(super) fn describe(self) -> String {
        match (self, Self::SPELLED.iter().find(|(token, _)| *token == self)) {
            (_, Some((_, text))) => format!("`{text}`"),
            (Self::String, _) => "a string".into(),
            (Self::Int | Self::Float, _) => "a number".into(),
            _ => "a name".into(),
        }
    }
}
