package io.shoveler.engine.schema;

import io.shoveler.engine.target.IdentifierRules;
import io.shoveler.engine.target.TableLayout;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Allocates the column names of one table so that none collide in its target. */
public final class ColumnNameAllocator {
  private final IdentifierRules identifierRules;
  private final Set<String> usedNames = new HashSet<>();

  public ColumnNameAllocator(IdentifierRules identifierRules, List<String> reservedNames) {
    this.identifierRules = identifierRules;
    TableLayout.ADDED_COLUMNS.forEach(this::reserveName);
    reservedNames.forEach(this::reserveName);
  }

  /** Reserves {@code name}, and returns whether it was available. */
  public boolean reserveName(String name) {
    return usedNames.add(identifierRules.normalizeName(name));
  }

  public String allocateName(String requestedName) {
    String name =
        TargetNames.findAvailableName(
            requestedName,
            candidate ->
                identifierRules.isReservedColumnName(candidate)
                    || usedNames.contains(identifierRules.normalizeName(candidate)));
    reserveName(name);
    return name;
  }
}
