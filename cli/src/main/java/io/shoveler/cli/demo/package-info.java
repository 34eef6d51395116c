/** The demo: a GPU-rental marketplace, mirrored live into a lake and into Postgres. */
@NullMarked
package io.shoveler.cli.demo;

import org.jspecify.annotations.NullMarked;
