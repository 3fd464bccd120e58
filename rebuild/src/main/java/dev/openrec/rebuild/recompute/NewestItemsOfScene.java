package dev.openrec.rebuild.recompute;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.rebuild.resolve.LedgerRow;
import java.util.Iterator;

/** The items that have ever been in one scene: first those still in it, newest first, and then those that left. */
public record NewestItemsOfScene(String name, Iterator<Item> items) {

    /** An item's winning mutation, which may name a different scene. */
    public record Item(LedgerRow row) {

        public Mutation.OfProfile mutation() {
            return (Mutation.OfProfile) row.mutation();
        }

        public Message message() {
            return row.parsed();
        }
    }
}
