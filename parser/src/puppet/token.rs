//! The tokens of the language.

use logos::Logos;

/// Declares the tokens that have one spelling, so that the lexer and the error messages share it.
macro_rules! tokens {
    (keywords { $($word:ident $word_text:literal)* } symbols { $($symbol:ident $symbol_text:literal)* }) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Token {
            $(#[token($word_text)] $word,)*
            #[regex("(::)?[a-z_]([a-zA-Z0-9_-]*[a-zA-Z0-9_])?(::[a-z0-9_]([a-zA-Z0-9_-]*[a-zA-Z0-9_])?)*", priority = 1)]
            Word,
            #[regex("(::)?[A-Z][a-zA-Z0-9_]*(::[A-Z][a-zA-Z0-9_]*)*")]
            TypeName,
            #[regex(r"\$(::)?[a-zA-Z0-9_]+(::[a-zA-Z0-9_]+)*")]
            Variable,
            #[regex(r"[0-9][a-zA-Z0-9_]*|[0-9]+\.[0-9][a-zA-Z0-9_]*|[0-9]+(\.[0-9]+)?[eE]-[0-9]+")]
            Number,
            $(#[token($symbol_text)] $symbol,)*
            /// A `[` after a blank, which indexes nothing.
            OpenList,
            /// A `(` at the start of a line, which calls nothing.
            OpenGroup,
            String,
            Regex,
            /// Around the parts of a string that interpolates.
            OpenString,
            CloseString,
            /// Around `$name`, and the delimiters of `${...}` and `<%= ... %>`.
            OpenHole,
            CloseHole,
            /// Literal text of a template or string.
            Text,
            /// What could not be read. Its value says why.
            Broken,
        }

        impl Token {
            const SPELLED: &[(Self, &str)] = &[$((Self::$word, $word_text),)* $((Self::$symbol, $symbol_text),)*];
        }
    };
}

tokens! {
    keywords {
        And "and" Case "case" Class "class" Default "default" Define "define" Else "else" Elsif "elsif" False "false"
        Function "function" If "if" In "in" Inherits "inherits" Node "node" Or "or" True "true" Type "type"
        Undef "undef" Unless "unless"
    }
    symbols {
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%" ShiftLeft "<<" ShiftRight ">>" Not "!"
        Equal "==" NotEqual "!=" Less "<" LessOrEqual "<=" Greater ">" GreaterOrEqual ">=" Match "=~" NoMatch "!~"
        Assign "=" Arrow "=>" PlusArrow "+>" Before "->" After "<-" Notify "~>" Subscribe "<~"
        Dot "." Comma "," Colon ":" Semicolon ";" Pipe "|" Question "?" At "@"
        OpenQuery "<|" CloseQuery "|>" OpenExportedQuery "<<|" CloseExportedQuery "|>>"
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    }
}

impl Token {
    /// A keyword or a bare word.
    pub(super) fn is_word(self) -> bool {
        self <= Self::Word
    }

    /// After it, a `/` divides instead of starting a regular expression.
    pub(super) fn ends_operand(self) -> bool {
        use Token::*;
        matches!(self, Word | TypeName | Variable | Number | String | Regex | CloseString | True | False)
            || matches!(self, CloseParen | CloseBracket | CloseQuery | CloseExportedQuery)
    }

    /// For a message. It never shows a word or literal, which could be a secret.
    pub(super) fn describe(self) -> std::string::String {
        let kind = match self {
            Self::OpenList => return Self::OpenBracket.describe(),
            Self::OpenGroup => return Self::OpenParen.describe(),
            Self::TypeName => "type name",
            Self::Variable => "variable",
            Self::Number => "number",
            Self::String | Self::OpenString | Self::CloseString => "string",
            Self::Regex => "regular expression",
            Self::OpenHole => "start of an expression",
            Self::CloseHole => "end of the expression",
            Self::Text => "text",
            _ => "word",
        };
        Self::SPELLED.iter().find(|(token, _)| *token == self).map_or(kind.into(), |(_, text)| format!("`{text}`"))
    }
}
