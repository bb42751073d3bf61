//! The kinds of evidence. Logic asks for a kind or its strength; the text is only for showing.

use super::{Heuristic, Strength};

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident: $strength:ident $(by $heuristic:ident)?, $text:literal;)*) => {
        /// Why something is believed. Whatever holds it also holds the place: a secret's `at`, a value's `origin`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
        pub(crate) enum Evidence {
            $($(#[$doc])* $kind,)*
        }

        const ROWS: &[(Strength, &[Heuristic], &str)] = &[$((Strength::$strength, &[$(Heuristic::$heuristic)?], $text),)*];
    };
}

kinds! {
    // That a value is secret.
    DerivedPassword: Proven, "it is a derived password";
    GeneratedPassword: Proven, "it is a generated password";
    GeneratedKey: Proven, "it is a generated private key";
    GeneratedByProvider: Proven, "Terraform generates it as a secret";
    Decrypted: Declared, "it is decrypted";
    AnsibleVault: Declared, "it is encrypted with Ansible Vault";
    Eyaml: Declared, "it is encrypted with eyaml";
    Gpg: Declared, "it is encrypted with GPG";
    Sops: Declared, "it is encrypted with SOPS";
    Nacl: Declared, "it is encrypted with NaCl";
    Store: Declared, "it comes from a secret store";
    EncryptedItem: Declared, "it comes from an item that is kept for secrets";
    PrivatePrompt: Declared, "it is typed at a private prompt";
    NoLog: Declared, "its argument specification says `no_log`";
    /// Of a map, so of some of its fields.
    NoLogRecord: Declared, "its argument specification says `no_log`";
    Schema: Declared, "the schema says so";
    SensitiveValue: Declared, "it is `Sensitive`";
    /// The type allows both a plain and a wrapped string.
    SensitiveType: Declared, "its type allows `Sensitive`";
    SensitiveProperty: Declared, "its property is marked sensitive";
    SensitiveCall: Declared, "it is marked `sensitive`";
    SensitiveVariable: Declared, "its variable is declared `sensitive`";
    SensitiveRecord: Declared, "its variable is declared `sensitive`";
    SensitiveOutput: Declared, "its output is declared `sensitive`";
    ConfiguredName: Declared, "the configuration lists its name";
    Name: Inferred by SecretName, "its name says so";
    ListName: Guessed by SecretList, "the name of its list says so";
    NameAndValue: Inferred by SecretValue, "its name and its value say so";
    NameAndSetting: Inferred by SecretSetting, "it is written to a setting for one";
    ItemName: Inferred by SecretName, "its item's name says so";
    FileName: Guessed by SecretFileName, "its file's name says so";
    DestinationName: Inferred by SecretDestination, "the name of the file that it is written to says so";
    VaultVariable: Inferred by VaultVariable, "it comes from a file that is encrypted with Ansible Vault";

    // That a value can hold a certain text.
    /// The repository holds this very value.
    Known: Proven, "a value in this repository breaks here";
    KnownUnencoded: Proven, "a value in this repository is no base64";
    Alphabet: Proven, "its alphabet has a character that breaks here";
    RandomAscii: Proven, "`randAscii` gives any punctuation";
    CertificateLines: Proven, "a certificate has several lines";
    Unencoded: Declared, "the field takes base64, and nothing encodes the value";
    ProviderLines: Declared, "the provider gives several lines";
    ConfiguredAlphabet: Declared, "its alphabet has a character that breaks here";
    KeyLines: Inferred, "a key or certificate has several lines";
    /// A collection may have other entries than it has today.
    Collection: Inferred, "a serialised list or map brings its own quotes and lines";
    Hypothetical: Inferred, "a user would have to supply such a value";
    AnyPunctuation: Inferred by AnyPunctuation, "a secret can hold any punctuation";
    FreeText: Guessed by FreeTextName, "free text can hold any punctuation";
    ProseDefault: Inferred by ProseDefault, "its default is a sentence, and a user's own can hold any punctuation";
    LabelName: Inferred by LabelName, "its name says that it is a label";
    Documented: Guessed by DocumentedValue, "a value that the project documents breaks here";
    FreeFormField: Inferred by FreeFormField, "the field takes any text, and a user may give a number or a boolean";
    FigureName: Guessed by FigureName, "the field takes any text, and the name suggests a number";
    UserVersion: Inferred by UserVersion, "a version or tag can be all digits";
    LegalValue: Inferred by LegalValue, "a legal value of this field breaks here";
    WildcardHost: Guessed by WildcardHost, "a host can be a wildcard";
    TextName: Guessed by TextName, "its name says that it is text";
    OtherBooleans: Guessed by OtherBooleans, "the file's other booleans are in lower case";
    DigitsName: Inferred by DigitsName, "its name says that it can start with a zero";
    FileLines: Guessed by FileLines, "a file can have several lines";
    /// Nothing proves the value safe, and the user asked for those.
    Strict: Guessed, "nothing shows which characters it can hold";

    // That a file has a format. The text completes "told from".
    ConfiguredFormat: Declared, "the configuration";
    Tool: Declared, "the tool that renders it";
    Parser: Declared, "the function that parses it";
    Validator: Declared, "the validate command";
    Destination: Declared, "the destination's name";
    Shebang: Declared, "the shebang";
    Modeline: Declared, "the modeline";
    /// A script in a YAML block, or a URL in a string.
    Embedded: Inferred, "the text around it";
    TemplateName: Guessed by FormatByTemplateName, "the template's name";
    /// A file that is checked alone has no destination, so its own name stands for one.
    LoneName: Inferred, "the file's own name";
    Header: Inferred by FormatByHeader, "the first line";
    UsualName: Inferred by FormatByUsualName, "a name that such files often have";
    Dialect: Inferred by FormatByDialect, "the content, and a name or section that one program has";
    Shape: Guessed by FormatByShape, "the content";

    // That a name is a mistake.
    NearTwin: Inferred, "a nearly equal name is defined";
    StrictVariables: Inferred, "Puppet refuses an unknown variable by default";
    NoHelperInSight: Inferred, "no cookbook that is at hand defines it";

    // That an output has a structure.
    OwnLine: Inferred, "the template has each as a statement on a line of its own";
    ApiSchema: Declared, "Kubernetes' API says so";

    // That no user supplies a name which nothing defines.
    TwinName: Guessed by TwinName, "the project has a name that is nearly the same";
    UnusedName: Guessed by UnusedName, "nothing uses the name that is nearly the same";
    UnusedGuard: Guessed by UnusedName, "the loop or guard around it is about another name, which it does not use";
    OnlyUnknownName: Guessed by OnlyUnknownName, "the project defines every other variable of the template";
    OtherRolesName: Guessed by OtherRolesName, "the role has a variable of its own for this";
    NothingBrings: Inferred, "nothing in the project is seen to bring it";

    // That a file has a mode. One that is written down needs no evidence.
    DefaultMode: Inferred by DefaultMode, "the tool's default with the usual umask";
}

impl Evidence {
    pub fn strength(self) -> Strength {
        ROWS[self as usize].0
    }

    pub fn heuristic(self) -> Option<Heuristic> {
        ROWS[self as usize].1.first().copied()
    }

    pub fn text(self) -> &'static str {
        ROWS[self as usize].2
    }

    pub fn is_encryption(self) -> bool {
        matches!(self, Self::AnsibleVault | Self::Eyaml | Self::Gpg | Self::Nacl | Self::Sops)
    }

    /// Whether secrecy comes from the value's own name, and not from where the value is kept.
    pub fn is_name(self) -> bool {
        matches!(self, Self::Name | Self::NameAndValue | Self::NameAndSetting | Self::ConfiguredName)
    }
}

impl Heuristic {
    pub(crate) fn is_guess(self) -> bool {
        ROWS.iter().any(|(strength, heuristics, _)| *strength == Strength::Guessed && heuristics.contains(&self))
    }
}
