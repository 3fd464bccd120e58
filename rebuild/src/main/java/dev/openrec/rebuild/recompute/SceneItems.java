package dev.openrec.rebuild.recompute;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.rebuild.resolve.LedgerRow;
import java.util.Iterator;

/** The items that have ever been in one scene: first those still in it, newest first, and then those that left. */
public record SceneItems(String name, Iterator<Item> items) {
    /** Returns false for an item that has been deleted or has moved to another scene. */
    public boolean stillHas(Item item) {
        return name.equals(NewItemsRule.sceneOf(item.mutation()));
    }

    /** An item's winning mutation, which may name a different scene. */
    public static final class Item {
        private final LedgerRow row;

        Item(LedgerRow row) {
            this.row = row;
        }

        public Mutation.OfProfile mutation() {
            return (Mutation.OfProfile) row.mutation();
        }

        public Message message() {
            return row.parsed();
        }
    }
}
