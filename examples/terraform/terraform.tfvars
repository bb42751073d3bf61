wiki_release = "1.10"
motd         = "This is the team wiki.\nBackups run at 02:00."
