package dev.openrec.ingest.search;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.history.tables.HistoryLineFetcher.LineInFile;
import java.util.List;

/** The distinct mutations of one user, item or event, in order of precedence. The first is the winner. */
public record IdentityMutationList(List<Entry> entries) {
    /** A message, the place of one of its copies in history, and the number of those copies. */
    public record Entry(Message message, LineInFile place, long copies) {
        public MutationVersion version() {
            return message.mutation().version();
        }

        /** Returns the file's path, relative to the history folder. */
        public String file() {
            return place.file().path();
        }
    }

    public Entry winner() {
        return entries.get(0);
    }
}
