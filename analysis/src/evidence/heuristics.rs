//! The guesses that can give a finding or withhold one. Each has two examples in `tests/fixtures/heuristics.rs`.

macro_rules! heuristics {
    (speak { $($speaker:ident $a:literal $b:literal)* } silence { $($silencer:ident $c:literal $d:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Heuristic {
            $($speaker,)*
            $($silencer,)*
        }

        impl Heuristic {
            pub const ALL: &[Self] = &[$(Self::$speaker,)* $(Self::$silencer,)*];
        }

        const ROWS: &[(&str, &str, bool)] = &[$(($a, $b, false),)* $(($c, $d, true),)*];
    };
}

heuristics! {
    speak {
        SecretName "secret-name" "A name that ends in a word such as `password` or `token` is a secret's."
        SecretList "secret-list" "An item of a list named `secrets` is one, and not the name of one. It gives notes only."
        SecretValue "secret-value" "What is named like a switch for a secret is the secret, if its value looks like one."
        SecretSetting "secret-setting" "A doubtful name is a secret's where the setting that it is written to takes a secret."
        SecretFileName "secret-file-name" "A file that is named like a private key or a password holds one. It gives notes only."
        VaultVariable "vault-variable" "An undefined `vault_` variable is defined in the project's encrypted file."
        AnyPunctuation "any-punctuation" "A secret of unknown alphabet can hold any punctuation."
        FreeTextName "free-text-name" "A name such as `description` or `message` is that of prose, with any punctuation. It gives notes only."
        ProseDefault "prose-default" "Where a chart's default for such a name is a sentence, its users write their own."
        FileLines "file-lines" "A file that is written into a block of text has several lines. It gives notes only."
        LabelName "label-name" "A country, language or label is a word even where it looks like a switch."
        DocumentedValue "documented-value" "A setting will hold what a comment, a table, a schema or a test gives as its example. It gives notes only."
        FreeFormField "free-form-field" "A user's item may be a number in a field that takes any text."
        FigureName "figure-name" "A setting such as `timeout` with no known value may be a number in a field that takes any text. It gives notes only."
        UserVersion "user-version" "A version or tag that a user sets may be all digits, in a field that takes any text."
        LegalValue "legal-value" "A user may set a field to any value that its API documents, such as a wildcard in a list of hosts."
        WildcardHost "wildcard-host" "A chart's single host may be a wildcard. It gives notes only."
        TextName "text-name" "A string that is named like a host, a path or an account holds neither a number nor code. It gives notes only."
        OtherBooleans "other-booleans" "The reader of an env file wants each boolean spelled as most of the file's are. It gives notes only."
        DigitsName "digits-name" "An account's id or a postal code can start with a zero."
        SecretDestination "secret-destination" "What is written to a file such as `*.key` or `.pgpass` is a secret."
        FormatByTemplateName "format-by-template-name" "A template is named after the file that it writes. It gives notes only."
        FormatByHeader "format-by-header" "A first line such as `<?xml` or `[Unit]` tells the format."
        FormatByUsualName "format-by-usual-name" "A name such as `.bashrc` tells the format where the content does not."
        FormatByDialect "format-by-dialect" "The shape of the first lines, with a name or section of one program, tells the format."
        FormatByShape "format-by-shape" "The shape of the first lines tells the format where nothing else does. It gives notes only."
        TwinName "twin-name" "A name that the project mentions nowhere else is a slip for one that is nearly the same. It gives notes only."
        UnusedName "unused-name" "An unknown name is meant to be one that its loop, its guard or the project has, and that nothing uses. It gives notes only."
        OnlyUnknownName "only-unknown-name" "Where a project defines all of a template's many variables but one, no user supplies that one. It gives notes only."
        OtherRolesName "other-roles-name" "A variable of a role that runs apart is a slip for the role's own of that name. It gives notes only."
        DefaultMode "default-mode" "A file with no mode gets the tool's default, with the usual umask."
    }
    silence {
        SwitchName "switch-name" "A name such as `use_password` is a switch, and holds no secret."
        OtherSense "other-sense" "In a name such as `proxy_pass` or `public_token`, the last word means no secret."
        SecretReference "secret-reference" "A value such as `existingSecret` names a stored secret, and holds none."
        PlainValue "plain-value" "A switch, number, path or `$VARIABLE` is no secret, whatever its name."
        PlainField "plain-field" "In a secret record, a field such as `user` or `host` is not the secret."
        ReferenceSetting "reference-setting" "A setting that takes a path, a name or a UUID is given no secret."
        IssuedToken "issued-token" "A token, a key other than a `secret_key` or `shared_key`, a secret beside its id, or one whose default is hex digits, is URL-safe text or base64. A token or an API key that is put in a URL is URL-safe."
        EncodedSetting "encoded-setting" "A setting that takes a hash or base64, is described so, or has a hash as its default, is given no typed password."
        FragmentName "fragment-name" "A name such as `extra_config` is that of text in the file's own syntax."
        SyntaxValue "syntax-value" "A value that brings its own quotes or several words is the file's own syntax."
        PlaceholderValue "placeholder-value" "A default that is only words between marks, such as `<your domain>`, or a URL with such a part, is a blank to fill in."
        ConsumerExpansion "consumer-expansion" "`$HOME`, `%i` or `&amp;` in a known value is meant for the consumer."
    }
}

impl Heuristic {
    pub fn id(self) -> &'static str {
        ROWS[self as usize].0
    }

    pub fn sentence(self) -> &'static str {
        ROWS[self as usize].1
    }

    /// Whether it withholds findings. The others give them.
    pub fn silences(self) -> bool {
        ROWS[self as usize].2
    }
}

impl std::str::FromStr for Heuristic {
    type Err = &'static str;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        Self::ALL.iter().copied().find(|heuristic| heuristic.id() == id).ok_or("no heuristic has this id")
    }
}

/// A set of heuristics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Heuristics(u64);

const _: () = assert!(Heuristic::ALL.len() <= u64::BITS as usize);

impl Heuristics {
    pub fn contains(self, heuristic: Heuristic) -> bool {
        self.0 & 1 << heuristic as u8 != 0
    }

    pub fn insert(&mut self, heuristic: Heuristic) {
        self.0 |= 1 << heuristic as u8;
    }

    pub fn iter(self) -> impl Iterator<Item = Heuristic> {
        Heuristic::ALL.iter().copied().filter(move |heuristic| self.contains(*heuristic))
    }
}

impl Extend<Heuristic> for Heuristics {
    fn extend<I: IntoIterator<Item = Heuristic>>(&mut self, heuristics: I) {
        heuristics.into_iter().for_each(|heuristic| self.insert(heuristic));
    }
}
