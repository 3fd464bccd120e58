package dev.openrec.cli.options;

import dev.openrec.core.UserOption;

/** Spells the options that other modules name in their messages as command-line flags. */
public final class FlagSpelling implements UserOption.Spelling {
    @Override
    public String spell(String name) {
        return name.equals("jvm-options") ? "JAVA_OPTS" : "--" + name;
    }
}
