from workflows.inventory.table import ROW, Table

TABLES = {"workflows.Census": Table(ROW + "figures")}
