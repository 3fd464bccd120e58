package dev.openrec.cli.options;

import dev.openrec.core.OptionNameInMessage;

/** Spells the options that other modules name in their messages as command-line flags. */
public final class OptionFlagFormatter implements OptionNameInMessage.Spelling {
    @Override
    public String spell(String name) {
        return name.equals("jvm-options") ? "JAVA_OPTS" : "--" + name;
    }
}
