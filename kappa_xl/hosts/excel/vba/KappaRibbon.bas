Attribute VB_Name = "KappaRibbon"
' The buttons of the Kappa tab. Python makes a workbook, and this opens it as a new, unsaved one.
' The worksheet functions never call this module, so a failure here cannot stop them.
Option Explicit
Option Private Module

Private Const MOST_CELLS As Double = {most_cells}

' The control is an Object, so that the project needs no reference to the Office library.
Public Sub KappaOnClick(ByVal control As Object)
    CarryOut control.Tag, False
End Sub

Public Sub KappaOnReport(ByVal control As Object)
    CarryOut control.Tag, True
End Sub

' Python answers with ? and the sheets that it needs, with + and a workbook, or with - and a reason.
Private Sub CarryOut(ByVal action As String, ByVal readsWorkbooks As Boolean)
    Dim server As Object
    Dim request() As Variant
    Dim answer As String
    Dim problem As String
    On Error GoTo Failed

    Application.Cursor = xlWait
    ReDim request(0 To 0)
    request(0) = action
    If readsWorkbooks Then problem = AddDesktop(request)
    If problem = "" Then problem = KappaConnect(server)
    Do While problem = ""
        answer = server.CallUDF("kappa_xl.hosts.excel.ribbon", "click", AsVariant(request))
        If Left$(answer, 1) = "?" Then
            AddSheets request, Split(Mid$(answer, 2), ":")
        ElseIf Left$(answer, 1) = "+" Then
            OpenAsNew Mid$(answer, InStr(answer, ":") + 1), CLng(Mid$(answer, 2, InStr(answer, ":") - 2))
            Exit Do
        Else
            problem = Mid$(answer, 2)
            Exit Do
        End If
    Loop
    GoTo Finish

Failed:
    problem = "kappa_xl could not do this. The cause: " & Left$(Err.Description, 500)
Finish:
    Application.Cursor = xlDefault
    If problem <> "" Then MsgBox problem, vbExclamation, "kappa_xl"
End Sub

' The server takes a Variant that holds an array, as the worksheet functions send it.
Private Function AsVariant(ByRef request() As Variant) As Variant
    AsVariant = request
End Function

Private Sub AddPart(ByRef request() As Variant, ByVal part As Variant)
    ReDim Preserve request(0 To UBound(request) + 1)
    request(UBound(request)) = part
End Sub

' Adds the active workbook's number, the active sheet, the selected blocks, the number of workbooks,
' and for each its name, whether it was ever saved, and its visible sheets.
' Returns empty text, or what is wrong.
Private Function AddDesktop(ByRef request() As Variant) As String
    Dim book As Workbook
    Dim sheet As Worksheet
    Dim sheetNames As String
    Dim i As Long

    If Application.ActiveWorkbook Is Nothing Then
        AddDesktop = "Open the workbook that holds the ratings first, and enable editing."
        Exit Function
    End If
    AddPart request, 0
    AddPart request, Application.ActiveSheet.Name
    AddPart request, SelectedBlocks()
    AddPart request, Application.Workbooks.Count
    For i = 1 To Application.Workbooks.Count
        Set book = Application.Workbooks(i)
        If book.Name = Application.ActiveWorkbook.Name Then request(1) = i
        sheetNames = ""
        For Each sheet In book.Worksheets
            If sheet.Visible = xlSheetVisible Then sheetNames = sheetNames & sheet.Name & ":"
        Next sheet
        AddPart request, book.Name
        AddPart request, (book.Path <> "")
        AddPart request, sheetNames
    Next i
End Function

' The top, left, bottom and right of each block. One cell or a chart gives none.
Private Function SelectedBlocks() As String
    Dim picked As Range
    Dim part As Range
    Dim blocks As String

    If TypeName(Application.Selection) <> "Range" Then Exit Function
    Set picked = Application.Selection
    If picked.Address = picked.Cells(1, 1).MergeArea.Address Then Exit Function
    For Each part In picked.Areas
        blocks = blocks & part.Row & " " & part.Column & " " & (part.Row + part.Rows.Count - 1) & _
            " " & (part.Column + part.Columns.Count - 1) & ":"
    Next part
    SelectedBlocks = blocks
End Function

' Each wanted sheet is a workbook's number, a name, and the most rows to send, or 0 for all.
' Adds those three, its height and width from A1, whether any row is hidden, and its values.
Private Sub AddSheets(ByRef request() As Variant, ByVal wanted As Variant)
    Dim sheet As Worksheet
    Dim block As Range
    Dim mostRows As Long
    Dim rowCount As Long
    Dim columnCount As Long
    Dim i As Long

    For i = 0 To UBound(wanted) Step 3
        Set sheet = Application.Workbooks(CLng(wanted(i))).Worksheets(CStr(wanted(i + 1)))
        mostRows = CLng(wanted(i + 2))
        rowCount = sheet.UsedRange.Row + sheet.UsedRange.Rows.Count - 1
        columnCount = sheet.UsedRange.Column + sheet.UsedRange.Columns.Count - 1
        If mostRows > 0 And mostRows < rowCount Then rowCount = mostRows
        AddPart request, CLng(wanted(i))
        AddPart request, CStr(wanted(i + 1))
        AddPart request, mostRows
        AddPart request, rowCount
        AddPart request, columnCount
        If CDbl(rowCount) * columnCount > MOST_CELLS Then
            AddPart request, False
            AddPart request, 0
        Else
            Set block = sheet.Range("A1").Resize(rowCount, columnCount)
            AddPart request, HasHiddenRows(block)
            AddPart request, KappaValuesOf(block)
        End If
    Next i
End Sub

' SUBTOTAL 103 counts the filled cells of the rows that are shown.
Private Function HasHiddenRows(ByVal block As Range) As Boolean
    With Application.WorksheetFunction
        HasHiddenRows = (.Subtotal(103, block) < .CountA(block))
    End With
End Function

' Once the new workbook is open, closes the one whose place it takes. 0 means none.
Private Sub OpenAsNew(ByVal file As String, ByVal replacedNumber As Long)
    Dim book As Workbook
    Dim replaced As Workbook
    Dim failure As String

    If replacedNumber > 0 Then Set replaced = Application.Workbooks(replacedNumber)
    On Error Resume Next
    Set book = Application.Workbooks.Add(file)
    failure = Err.Description
    Kill file
    RmDir Left$(file, InStrRev(file, Application.PathSeparator) - 1)
    If book Is Nothing Then
        MsgBox "Excel could not open the new workbook. " & failure, vbExclamation, "kappa_xl"
    Else
        KappaMendWorkbook book
        If Not replaced Is Nothing Then replaced.Close False
    End If
End Sub
